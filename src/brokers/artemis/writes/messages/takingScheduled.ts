/**
 * The broker shows no body of a scheduled message. So one that is to be removed is moved to a durable queue of the job's
 * own, delivered there and read. That queue goes only once the safety copy has all that it holds.
 */
import * as z from 'zod';
import type { Keeper, PreparedStep, StepResult } from '../../../../model/capabilities/messageWrites';
import { isKind, settle, unexpectedReply, unsafe, unwrap } from '../../../../base/errors';
import { done, failed, skipped } from '../../../../model/job';
import type { MessageRow } from '../../../../model/message/message';
import { stringLiteral } from '../../../../model/selector/literal';
import type { Queue } from '../../../../model/topology';
import { sentenceOf } from '../../../../model/capabilities/unavailable';
import { jsonReply } from '../../fields';
import { broker, queueResource } from '../../management';
import { queueProblem } from '../../messages/protocolSplit';
import { listScheduled } from '../../messages/heldMessages';
import { collect, hasRowAt, listAll } from '../../messages/listing';
import { storedId, textOf } from '../../messages/messageIds';
import type { MessagingPorts } from '../../messages/messagingPorts';
import { openRows } from '../../messages/opening';
import { QueueControl } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { createQueue } from '../admin/queues';
import { roleProblem } from '../role';
import { deliverMatching, destroyQueue, listScratch, scratchQueue } from '../scratchQueue';
import { asScheduled, type ScheduledRow } from '../sending/outgoing';
import { callById, signatures } from './byId';
import { requireCapacity } from './capacity';
import { readQueueFacts, type QueueFacts } from './queueFacts';
import { has, releaseWith } from '../../versions';
import { readList } from '../../pagedList';

const moveMatching = 'moveMessages(java.lang.String,java.lang.String)';
const mostInAStep = 500;
const notScheduled = skipped('it is no longer scheduled');
const unreadable = skipped('it was left, because it cannot be read whole for a safety copy');

const asideOf = (job: string) => scratchQueue(`queuescope.aside.${job}`);

/**
 * The move ends a message's expiry and overwrites its origin, so those are first written into the filter of that queue.
 * There they last exactly as long as it does, through any crash. A move goes past the filter, and nothing else does.
 */
const asFilter = (schedules: [string, ScheduledRow][]) =>
  `1 = 0 AND queuescope = ${stringLiteral(JSON.stringify({ version: 1, schedules }))}`;
const name = z.string().nullable();
const scheduleSchema = z.object({
  address: name,
  origin: z.object({ address: name, queue: name, brokerId: name }).nullable(),
  expiration: z.number().nullable(),
  due: z.number(),
});
const filterSchema = z.object({ version: z.literal(1), schedules: z.array(z.tuple([z.string(), scheduleSchema])) });

function schedulesIn(filter: string): Map<string, ScheduledRow> {
  const json = filter.slice(filter.indexOf("'") + 1, -1).replaceAll("''", "'");
  return new Map(jsonReply(json, filterSchema, 'filter of a queue').schedules);
}

export class ScheduledTaking {
  constructor(
    private readonly node: ArtemisNode,
    private readonly ports: MessagingPorts,
  ) {}

  async unavailableReason(queue: Queue, signal: AbortSignal): Promise<string | null> {
    const { node } = this;
    if (!has(node, 'deliverNow')) return `Scheduled messages can be copied from ${releaseWith('deliverNow')} on.`;
    const [source] = await readQueueFacts(node, [queue], signal);
    if (source.paging && !has(node, 'reachesEveryMessage'))
      return `Before ${releaseWith('reachesEveryMessage')}, they cannot be copied from a paging queue.`;
    const role = (signature: string) => roleProblem(node.management, queueResource(queue), signature, signal);
    return (
      sentenceOf(
        queueProblem(this.ports, asideOf(''))?.message ??
          (await roleProblem(node.management, broker, 'createQueue(java.lang.String,boolean)', signal)) ??
          (await roleProblem(node.management, broker, destroyQueue, signal)) ??
          (await role(moveMatching)) ??
          (await role(deliverMatching)),
      ) || null
    );
  }

  async prepare(
    queue: Queue,
    offered: readonly MessageRow[],
    keeper: Keeper,
    signal: AbortSignal,
  ): Promise<PreparedStep> {
    const { node, ports } = this;
    const unavailableReason = await this.unavailableReason(queue, signal);
    if (unavailableReason) throw unsafe(unavailableReason);
    const [source] = await readQueueFacts(node, [queue], signal);
    const control = new QueueControl(node, queue, signal);
    const listed = await listScheduled(control);
    const all = new Map(listed.map(({ row, due }) => [row.brokerId, { row, due: due ?? guessDue(row, source) }]));
    const ids = offered.slice(0, mostInAStep).map(({ brokerId }) => brokerId);
    const results = new Map<string, StepResult>();
    // One that then proves unreadable is moved back, which would cost it its origin and expiry.
    const readsAll = (await ports.serves('core', signal)) && (await ports.serves('amqp', signal));
    const rows = ids.flatMap((id) => all.get(id)?.row ?? []);
    for (const row of rows) if (!readsAll && (row.origin ?? row.expiration)) results.set(row.brokerId, unreadable);
    const termOf = has(node, 'reachesEveryMessage')
      ? null
      : await termsFor(
          control,
          listed.map(({ row }) => row),
          rows,
        );
    if (termOf) {
      const chosen = new Set(ids);
      const others = new Set(listed.filter(({ row }) => !chosen.has(row.brokerId)).map(({ row }) => termOf(row)));
      const isShared = rows.length > 0 && (await hasRowAt(control, filterOf(rows, termOf), 0));
      for (const row of rows) {
        if (others.has(termOf(row)) || (isShared && (await hasRowAt(control, termOf(row), 0))))
          results.set(
            row.brokerId,
            skipped('it was left, because the broker cannot copy it apart from its lookalikes'),
          );
      }
    }
    const taken = ids.flatMap((id) => (results.has(id) ? [] : (all.get(id) ?? [])));
    return {
      count: ids.length,
      send: async (signal) => {
        const kept = taken.length > 0 ? await this.take(queue, taken, termOf, keeper, signal) : results;
        return ids.map((id) => results.get(id) ?? kept.get(id) ?? notScheduled);
      },
    };
  }

  async list(job: string, signal: AbortSignal): Promise<string[]> {
    const control = new QueueControl(this.node, asideOf(job), signal);
    const found = await settle(listScheduled(control));
    if (!found.ok && isKind(found.error, 'not-found')) return [];
    return [...unwrap(found), ...(await collect(listAll(control, '')))].flatMap(
      ({ row }) => row.origin?.brokerId ?? [],
    );
  }

  async finish(queue: Queue, keeper: Keeper, signal: AbortSignal): Promise<void> {
    // Over AMQP, an older broker logs a read of a queue that is missing.
    const where = { field: 'name', value: asideOf(keeper.job).name };
    const [there] = await readList(this.node.management, 'Queues', where, signal);
    if (there) await this.drain(queue, schedulesIn(there.text('filter') ?? ''), keeper, signal);
  }

  private async take(
    queue: Queue,
    taken: { row: MessageRow; due: number }[],
    termOf: TermOf | null,
    keeper: Keeper,
    signal: AbortSignal,
  ) {
    const { node } = this;
    const aside = asideOf(keeper.job);
    const rows = taken.map(({ row }) => row);
    const filter = asFilter(
      taken.map(({ row: { brokerId, address, origin, expiration }, due }) => [
        brokerId,
        { address, origin, expiration, due },
      ]),
    );
    // Whatever the broker's defaults for a new queue are, this one keeps all that it gets.
    const keeping = { durable: true, ringSize: -1, lastValue: false, purgeOnNoConsumers: false, autoDelete: false };
    const ready = async () => {
      await createQueue(node, { ...aside, settings: { ...keeping, filter } }, signal);
      await requireCapacity(node, (await readQueueFacts(node, [aside], signal))[0], rows.length, signal);
    };
    const made = await settle(ready());
    if (!made.ok) {
      await settle(this.finish(queue, keeper, signal));
      return new Map(rows.map(({ brokerId }) => [brokerId, failed(`it could not be copied: ${made.error.problem}`)]));
    }
    if (!termOf) await callById(node, queue, { signature: signatures.move, rows, args: [aside.name, false] }, signal);
    else await new QueueControl(node, queue, signal).call(moveMatching, filterOf(rows, termOf), aside.name);
    return this.drain(queue, schedulesIn(filter), keeper, signal);
  }

  private async drain(queue: Queue, schedules: Map<string, ScheduledRow>, keeper: Keeper, signal: AbortSignal) {
    const { node } = this;
    const aside = asideOf(keeper.job);
    const rows = await listScratch(node, aside, signal);
    const results = new Map<string, StepResult>();
    const back: MessageRow[] = [];
    const batch = new Map<string, Uint8Array>();
    let bytes = 0;
    for await (const opened of openRows(new QueueControl(node, aside, signal), this.ports, rows)) {
      const id = opened.row.origin?.brokerId ?? '';
      const schedule = schedules.get(id);
      const raw = opened.join !== 'gone' && schedule && opened.raw && asScheduled(opened.raw, schedule);
      results.set(id, raw ? done : unreadable);
      if (raw) batch.set(id, raw);
      else back.push(opened.row);
      if ((bytes += raw ? raw.length : 0) < 16 * 1024 * 1024) continue;
      await keeper.keep(batch);
      batch.clear();
      bytes = 0;
    }
    await keeper.keep(batch);
    const returned = await callById(
      node,
      aside,
      { signature: signatures.move, rows: back, args: [queue.name, false] },
      signal,
    );
    if (returned.some(({ outcome }) => outcome !== 'done'))
      throw unexpectedReply(`Messages that cannot be copied are left on ${aside.name}.`);
    const [removed] = await node.management.batch(
      [
        { resource: broker, signature: destroyQueue, args: [aside.name, true, true] },
        { resource: broker, signature: 'deleteAddress(java.lang.String,boolean)', args: [aside.name, false] },
      ],
      signal,
    );
    if (removed) unwrap(removed);
    return results;
  }
}

/** The broker lists no due time for a delay, nor for a redelivery. This one is not earlier than the first such wait. */
function guessDue({ annotations, timestamp }: MessageRow, { settings }: QueueFacts): number {
  const delay = Number(textOf(annotations, 'x-opt-delivery-delay'));
  return delay ? (timestamp ?? Date.now()) + delay : Date.now() + (settings.positive('redeliveryDelay') ?? 0);
}

type TermOf = (row: MessageRow) => string;

/**
 * Where only a filter moves a scheduled message, gives the term that names each. Its time comes first, so the broker
 * tests the id only of messages of that time. A broker that logs a missing id is asked for none where one is missing.
 */
async function termsFor(
  control: QueueControl,
  scheduled: readonly MessageRow[],
  rows: readonly MessageRow[],
): Promise<TermOf> {
  const timeOf: TermOf = ({ timestamp }) => `AMQTimestamp = ${timestamp ?? 0}`;
  const unnamed = new Set<string>();
  const note = (row: MessageRow) => row.messageId === null && unnamed.add(timeOf(row));
  if (!has(control.node, 'filtersMissingId') && rows.length > 0) {
    scheduled.forEach(note);
    for await (const page of listAll(control, filterOf(rows, timeOf))) page.forEach(({ row }) => note(row));
  }
  return (row) => {
    if (unnamed.has(timeOf(row))) return timeOf(row);
    const id = storedId(row);
    return `(${timeOf(row)} AND ${id ? `${id[0]} = ${stringLiteral(id[1])}` : 'AMQUserID IS NULL'})`;
  };
}

const filterOf = (rows: readonly MessageRow[], termOf: TermOf) => [...new Set(rows.map(termOf))].join(' OR ');
