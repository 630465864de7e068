import type { Assessment, PreparedStep, StepResult } from '../../../../model/capabilities/messageWrites';
import { unsupported } from '../../../../base/errors';
import { hasExpired } from '../../../../model/job';
import type { MessageRow } from '../../../../model/message/message';
import { inSlices } from '../../../../base/yielding';
import { plural } from '../../../../base/text';
import type { Queue } from '../../../../model/topology';
import { sentenceOf } from '../../../../model/capabilities/unavailable';
import { queueResource } from '../../management';
import { headOfSent } from '../../messages/delivered';
import { storedProtocolOf, protocolFor } from '../../messages/protocolSplit';
import { QueueControl } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { createQueue } from '../admin/queues';
import { roleProblem } from '../role';
import { whyNoTemporaryQueue } from '../scratchQueue';
import { SendPath } from '../sending/path';
import type { ArtemisSending } from '../sending/sending';
import { arrivalAt, confirmArrival } from './arrival';
import { exceptSettled, signatures } from './byId';
import { fitting, requireCapacity, roomBeforePaging } from './capacity';
import { lastValueNotes, replacements } from './lastValue';
import { readQueueFacts } from './queueFacts';
import { has, releaseWith } from '../../versions';

/** Puts messages back on one queue, past its filter and any divert. */
export class ArtemisRestoring {
  constructor(
    private readonly node: ArtemisNode,
    private readonly sending: ArtemisSending,
  ) {}

  recreateQueue(queue: Queue, signal: AbortSignal): Promise<void> {
    return createQueue(this.node, { ...queue, settings: { ...queue.configuration, filter: queue.filter } }, signal);
  }

  async whyNoRestore(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<string | null> {
    const { node } = this;
    const path = await SendPath.to(node, this.sending.ports, queue, true, signal);
    const what = path.hindrance;
    if (!what || !rows.some((row) => path.mayHinder(row.address, storedProtocolOf(row) === 'core'))) return null;
    const call = has(node, 'copyById') ? signatures.copy : signatures.move;
    const refusal =
      (await roleProblem(node.management, queueResource(queue), call, signal)) ??
      (await whyNoTemporaryQueue(this.sending.ports, signal));
    if (refusal) return `A restore would need a scratch queue to get past ${what}. ${sentenceOf(refusal)}`;
    return has(node, 'copyById') || !rows.some(({ origin }) => origin)
      ? null
      : `Before ${releaseWith('copyById')}, a message cannot get past ${what} with its origin.`;
  }

  async restoreCaveats(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<string[]> {
    const control = new QueueControl(this.node, queue, signal);
    const notes: string[] = [];
    for (const half of ['core', 'amqp'] as const) {
      // The list of scheduled messages does not say how each is stored.
      const count = rows.filter((row) => row.protocol !== null && storedProtocolOf(row) === half).length;
      const protocol = count > 0 ? await protocolFor(control, this.sending.ports, half) : half;
      if (protocol === half) continue;
      const which = `${plural(count, 'message')} stored as ${half === 'core' ? 'Core' : 'AMQP'}`;
      notes.push(
        typeof protocol === 'string'
          ? `${which} would come back as AMQP, with a new JMSMessageID. For an exact copy, add "brokerUrl" to the connection.`
          : `${which} cannot be copied, and will stay. ${protocol.message}`,
      );
    }
    const expiring = rows.filter(({ expiration }) => expiration);
    const path =
      expiring.length > 0 ? await SendPath.to(this.node, this.sending.ports, queue, true, signal) : undefined;
    const held = expiring.filter((row) => path?.mayHinder(row.address, storedProtocolOf(row) === 'core'));
    if (held.length > 0) {
      notes.push(
        `${plural(held.length, 'message')} with an expiry can be restored only if ${path?.hindrance} lets it pass, or to another queue.`,
      );
    }
    return notes;
  }

  async assessRestore(queue: Queue, count: number, signal: AbortSignal): Promise<Assessment> {
    const unavailable = this.sending.exactUnavailable();
    if (unavailable) throw unsupported(`Messages are restored over a messaging port. ${unavailable}`);
    const [target] = await readQueueFacts(this.node, [queue], signal);
    // The caller says whether it will be enabled by then.
    const { notes } = await requireCapacity(this.node, { ...target, Enabled: queue.enabled !== false }, count, signal);
    return { notes: [...notes, ...lastValueNotes(target)], destinations: [queue] };
  }

  async prepareRestore(queue: Queue, all: readonly Uint8Array[], signal: AbortSignal): Promise<PreparedStep> {
    const { node, sending } = this;
    const [target] = await readQueueFacts(node, [queue], signal);
    const capacity = await requireCapacity(node, target, 1, signal);
    const messages = all.slice(
      0,
      fitting(
        [capacity, await roomBeforePaging(node, target, signal)],
        all.map(({ length }) => length),
      ),
    );
    const heads = await inSlices(messages, (raw) => [headOfSent(raw)], signal);
    const replaced = target.lastValueKey ? await replacements(node, target, heads, signal) : [];
    const settled = heads.map((head, at) => hasExpired(head) ?? replaced[at] ?? null);
    const path = await SendPath.to(node, this.sending.ports, queue, true, signal);
    return {
      count: messages.length,
      async send(signal): Promise<StepResult[]> {
        const results = await exceptSettled(messages, settled, (open) => sending.place(queue, path, open, signal));
        return confirmArrival(results, arrivalAt(node, target, heads), signal);
      },
    };
  }
}
