import { randomUUID } from 'node:crypto';
import type { Inventory } from '../../../../core/capabilities/inventory';
import type { Assessment, PreparedStep, Restoring, StepResult } from '../../../../core/capabilities/messageWrites';
import { QueuescopeError, toQueuescopeError } from '../../../../core/errors';
import { done, failed, hasExpired, unknown } from '../../../../core/jobs/report';
import type { MessageRow } from '../../../../core/message/message';
import { boundTo } from '../../../../core/routing/bindings';
import { inSlices } from '../../../../core/slices';
import { plural } from '../../../../core/text';
import type { Queue } from '../../../../core/topology';
import { wireFormOf } from '../../../../transport/wireForm';
import { broker } from '../../management';
import { decodeHead } from '../../messages/delivered';
import { halfOf, protocolFor } from '../../messages/halves';
import { collect, listAll } from '../../messages/listing';
import { QueueControl } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { createQueue } from '../admin/queues';
import { forRestore } from '../sending/outgoing';
import type { ArtemisSending } from '../sending/sending';
import { confirmArrival } from './arrival';
import { callById, exceptSettled, signatures } from './byId';
import { fitting, intakeOf, roomBeforePaging } from './intake';
import { lastValueNotes, replacements } from './lastValue';
import { addressOf, standingsOf, type Standing } from './standing';

export const destroyQueue = 'destroyQueue(java.lang.String,boolean,boolean)';

/**
 * Sends to one queue. A divert that moves would still take the messages away, and for AMQP ones the queue's filter and
 * any divert would apply. They then go through a scratch queue, from which a copy passes all and leaves the origin alone.
 */
export class ArtemisRestoring implements Restoring {
  constructor(
    private readonly node: ArtemisNode,
    private readonly inventory: Inventory,
    private readonly sending: ArtemisSending,
  ) {}

  recreateQueue(queue: Queue, signal: AbortSignal): Promise<void> {
    return createQueue(this.node, { ...queue, settings: { ...queue.configuration, filter: queue.filter } }, signal);
  }

  async restoreCaveats(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<string[]> {
    const control = new QueueControl(this.node, queue, signal);
    const notes: string[] = [];
    for (const half of ['core', 'amqp'] as const) {
      const count = rows.filter((row) => halfOf(row) === half).length;
      const protocol = count > 0 ? await protocolFor(control, this.sending.ports, half) : half;
      if (protocol === half) continue;
      const which = `${plural(count, 'message')} stored as ${half === 'core' ? 'Core' : 'AMQP'}`;
      notes.push(
        typeof protocol === 'string'
          ? `${which} would come back as AMQP, with a new JMSMessageID. For an exact copy, add "brokerUrl" to the connection.`
          : `${which} cannot be copied, and will stay. ${protocol.message}`,
      );
    }
    return notes;
  }

  async assessRestore(queue: Queue, count: number, signal: AbortSignal): Promise<Assessment> {
    const unavailable = this.sending.exactUnavailable();
    if (unavailable)
      throw new QueuescopeError('unsupported', `Messages are restored over a messaging port. ${unavailable}`);
    const [target] = await standingsOf(this.node, [queue], signal);
    const { notes } = await intakeOf(this.node, target, count, signal);
    const obstacle = await this.obstacleOnTheWay(target, false, signal);
    const detour = obstacle
      ? [`To get past ${obstacle}, they may go through a scratch queue that is then removed.`]
      : [];
    return { notes: [...notes, ...lastValueNotes(target), ...detour], destinations: [queue] };
  }

  async prepareRestore(queue: Queue, all: readonly Uint8Array[], signal: AbortSignal): Promise<PreparedStep> {
    const { node, sending } = this;
    const [target] = await standingsOf(node, [queue], signal);
    const intake = await intakeOf(node, target, 1, signal);
    const messages = all.slice(
      0,
      fitting(
        [intake, await roomBeforePaging(node, target, signal)],
        all.map(({ length }) => length),
      ),
    );
    const heads = await inSlices(messages, (raw) => [decodeHead(raw)], signal);
    const replaced = target.lastValueKey ? await replacements(node, target, heads, signal) : [];
    const settled = heads.map((head, at) => hasExpired(head) ?? replaced[at] ?? null);
    const overCore = messages.every((raw) => wireFormOf(raw) === 'core');
    const isDirect = (await this.obstacleOnTheWay(target, overCore, signal)) === null;
    const taken = async (signal: AbortSignal) =>
      ((await sending.added([queue], signal))[0] ?? 0) - target.MessagesAdded;
    return {
      count: messages.length,
      send: (signal) =>
        exceptSettled(messages, settled, async (open) => {
          const results = await (isDirect ? this.send(queue, open, signal) : this.sendByDetour(queue, open, signal));
          return confirmArrival(results, { name: queue.name, taken }, signal);
        }),
    };
  }

  private async obstacleOnTheWay(
    { queue, Filter }: Standing,
    overCore: boolean,
    signal: AbortSignal,
  ): Promise<string | null> {
    if (Filter && !overCore) return `the filter of ${queue.name}`;
    const diverts = boundTo(addressOf(queue), (await this.inventory.diverts?.(signal)) ?? []);
    const divert = diverts.find(({ effect }) => effect === 'moves' || !overCore);
    return divert ? `the divert ${divert.name}` : null;
  }

  private async send(queue: Queue, messages: Uint8Array[], signal: AbortSignal): Promise<StepResult[]> {
    let encoded, outlet;
    try {
      encoded = await inSlices(messages, (raw) => [forRestore(raw, queue.routingType)], signal);
      outlet = this.sending.open({ queue });
    } catch (error) {
      return messages.map(() => notSent(error));
    }
    const { outcomes } = await outlet.send(encoded, signal).finally(() => outlet.close());
    return outcomes.map((outcome) => {
      if (outcome.status === 'accepted') return done;
      if (outcome.status === 'unsent') return failed(`it was not sent: ${outcome.reason}`);
      return outcome.status === 'unknown' ? unknown(outcome.reason) : failed(outcome.reason);
    });
  }

  private async sendByDetour(queue: Queue, messages: Uint8Array[], signal: AbortSignal): Promise<StepResult[]> {
    const { node } = this;
    const name = `queuescope.restore.${randomUUID()}`;
    const scratch: Queue = { ...queue, name, address: name };
    try {
      let staged;
      try {
        const settings = { durable: false, ringSize: -1, lastValue: false, purgeOnNoConsumers: false };
        await createQueue(node, { ...scratch, settings }, signal);
        const refusal = (await this.send(scratch, messages, signal)).find(({ outcome }) => outcome !== 'done');
        staged = await collect(listAll(new QueueControl(node, scratch, signal), ''));
        if (staged.length !== messages.length) {
          return messages.map(() => failed(refusal?.reason ?? 'the scratch queue did not keep them all'));
        }
      } catch (error) {
        return messages.map(() => notSent(error));
      }
      const rows = staged.map(({ row }) => row);
      const results = await callById(node, scratch, { signature: signatures.copy, rows, args: [queue.name] }, signal);
      // The scratch queue sorts by priority, so a result that differs from the others cannot be tied to its message.
      const alike = results.every(({ outcome }) => outcome === results[0]?.outcome);
      return alike ? results : results.map(() => unknown('the broker copied only some from the scratch queue'));
    } finally {
      await node.management
        .batch(
          [
            { resource: broker, signature: destroyQueue, args: [name, true, true] },
            { resource: broker, signature: 'deleteAddress(java.lang.String,boolean)', args: [name, false] },
          ],
          signal,
        )
        .catch(() => undefined);
    }
  }
}

function notSent(error: unknown): StepResult {
  return failed(`it was not sent: ${toQueuescopeError(error).problem}`);
}
