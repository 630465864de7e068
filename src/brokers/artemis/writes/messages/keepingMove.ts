/**
 * The broker's own move ends a message's expiry and overwrites its origin. A message that has either is copied,
 * looked for on the target, and only then removed.
 */
import type { PreparedStep, StepResult } from '../../../../model/capabilities/messageWrites';
import { settle } from '../../../../base/errors';
import { done, halfMoved, hasExpired, skipped, unknown } from '../../../../model/job';
import type { MessageRow } from '../../../../model/message/message';
import type { Queue } from '../../../../model/topology';
import { sentenceOf } from '../../../../model/capabilities/unavailable';
import { queueResource } from '../../management';
import { decodeHead } from '../../messages/delivered';
import { storedProtocolOf, protocolFor } from '../../messages/protocolSplit';
import { openRows } from '../../messages/opening';
import { QueueControl } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { roleProblem } from '../role';
import { forCopy } from '../sending/outgoing';
import { SendPath } from '../sending/path';
import { doubtsAbout, readQueueCounters } from '../sending/readBack';
import type { ArtemisSending } from '../sending/sending';
import { arrivalAt, confirmArrival } from './arrival';
import { batchRemove } from './batch';
import { callById, exceptSettled, gone, signatures } from './byId';
import { fitting, roomBeforePaging } from './capacity';
import { readQueueFacts, type QueueFacts } from './queueFacts';
import { has, releaseWith } from '../../versions';

/** Cheapest first. Each method preserves everything that the one before it does. */
const ways = ['atomic', 'copy', 'send'] as const;
type Way = (typeof ways)[number];

/**
 * A step uses one method. A run shorter than this joins the rows behind it, so that a mixed queue is not moved one
 * message at a time.
 */
const shortestRun = 10;
const mostSent = { messages: 1000, bytes: 48 * 1024 * 1024 };

export const hasMoreToLose = ({ origin, expiration }: MessageRow): boolean => Boolean(origin ?? expiration);

export class KeepingMove {
  constructor(
    private readonly node: ArtemisNode,
    private readonly sending: ArtemisSending,
  ) {}

  async loss(queue: Queue, all: readonly MessageRow[], target: Queue | undefined, signal: AbortSignal) {
    const { node } = this;
    if (!all.some(hasMoreToLose)) return null;
    const [source] = await readQueueFacts(node, [queue], signal);
    const refusal = await roleProblem(node.management, queueResource(queue), signatures.remove, signal);
    if (refusal) return sentenceOf(refusal);
    const wayOf = await this.ways(source, signal);
    const rows = all.filter((row) => wayOf(row) === 'send');
    if (source.paging && !has(node, 'removesWhilePaging') && (rows.length > 0 || has(node, 'reachesEveryMessage')))
      return `${queue.name} is paging, and before ${releaseWith('removesWhilePaging')} the originals could then not be removed safely.`;
    return this.whyNoSend(queue, rows, target, signal);
  }

  /** Why exact copies of these rows cannot be read and sent, or `null`. */
  async whyNoSend(queue: Queue, rows: readonly MessageRow[], target: Queue | undefined, signal: AbortSignal) {
    const { node } = this;
    const control = new QueueControl(node, queue, signal);
    for (const half of new Set(rows.map(storedProtocolOf))) {
      const protocol = await protocolFor(control, this.sending.ports, half);
      if (typeof protocol !== 'string') return protocol.message;
      if (protocol !== half) return 'An exact copy of a Core message needs "brokerUrl" in the connection.';
    }
    const path =
      target && rows.length > 0 ? await SendPath.to(node, this.sending.ports, target, true, signal) : undefined;
    const barrier = rows.map((row) => path?.barrier(row.address, storedProtocolOf(row) === 'core')).find(Boolean);
    return barrier ? `No exact copy gets past ${barrier}.` : null;
  }

  /** The leading rows that can be moved by one method, and that method. */
  async lead(source: QueueFacts, rows: readonly MessageRow[], signal: AbortSignal): Promise<[MessageRow[], Way]> {
    const wayOf = await this.ways(source, signal);
    const ranks = rows.map((row) => ways.indexOf(wayOf(row)));
    const rank = Math.max(...ranks.slice(0, shortestRun));
    const end = ranks.findIndex((each) => each > rank);
    return [end < 0 ? [...rows] : rows.slice(0, end), ways[rank] ?? 'atomic'];
  }

  /** `settled` has a result for each row that is to be left alone. */
  async step(
    { source, target, way, removes }: { source: QueueFacts; target: QueueFacts; way: Way; removes: boolean },
    offered: readonly MessageRow[],
    { settled, notFound }: { settled: readonly (StepResult | null)[]; notFound: StepResult },
    signal: AbortSignal,
  ): Promise<PreparedStep> {
    const { node } = this;
    const room = way === 'send' ? [mostSent, await roomBeforePaging(node, target, signal)] : [];
    const sizes = offered.map(({ size }) => size);
    const rows = offered.slice(0, fitting(room, sizes));
    const args = [target.queue.name];
    const copy =
      way === 'send'
        ? await this.sender(source.queue, target.queue, rows, signal)
        : (open: MessageRow[], signal: AbortSignal) =>
            callById(node, source.queue, { signature: signatures.copy, rows: open, args, notFound }, signal);
    const before = await readQueueCounters(node, target.queue, signal);
    return {
      count: rows.length,
      send: async (signal) => {
        const sent = await exceptSettled(rows, settled, (open) => copy(open, signal));
        const counted = await confirmArrival(sent, arrivalAt(node, target, rows), signal);
        const copied = rows.filter((_, at) => counted[at]?.outcome === 'done');
        const doubts = (await doubtsAbout(node, target.queue, before, copied)).values();
        const arrivals = counted.map((result) => {
          const doubt = result.outcome === 'done' && doubts.next().value;
          return doubt ? unknown(doubt) : result;
        });
        if (!removes) return arrivals;
        const left = arrivals.map((result) => (result.outcome === 'done' ? null : result));
        return exceptSettled(rows, left, (open) => this.removeOriginals(source, target.queue, open, signal));
      },
    };
  }

  private async ways(source: QueueFacts, signal: AbortSignal): Promise<(row: MessageRow) => Way> {
    const { node } = this;
    const mayCopy =
      has(node, 'copyById') &&
      (await roleProblem(node.management, queueResource(source.queue), signatures.copy, signal)) === null;
    return ({ expiration, origin }) => (expiration ? 'send' : !origin ? 'atomic' : mayCopy ? 'copy' : 'send');
  }

  /** Reads the messages now, and returns a function that sends them. */
  private async sender(queue: Queue, target: Queue, rows: readonly MessageRow[], signal: AbortSignal) {
    const { node, sending } = this;
    const path = await SendPath.to(node, this.sending.ports, target, true, signal);
    const whole = new Map<string, Uint8Array | StepResult>();
    for await (const opened of openRows(new QueueControl(node, queue, signal), sending.ports, rows)) {
      const raw = opened.join !== 'gone' && opened.raw && forCopy(opened.raw, opened.row);
      const head = raw && decodeHead(raw);
      const verdict = !head
        ? opened.join === 'gone'
          ? gone
          : skipped('it cannot be read whole, so no exact copy of it can be sent')
        : (hasExpired(head) ?? raw);
      whole.set(opened.row.brokerId, verdict);
    }
    return (open: MessageRow[], signal: AbortSignal) => {
      const verdicts = open.map(({ brokerId }) => whole.get(brokerId) ?? gone);
      const raws = verdicts.filter((each) => each instanceof Uint8Array);
      const settled = verdicts.map((each) => (each instanceof Uint8Array ? null : each));
      return exceptSettled(open, settled, () => sending.place(target, path, raws, signal));
    };
  }

  private async removeOriginals(source: QueueFacts, { name }: Queue, rows: MessageRow[], signal: AbortSignal) {
    const { node } = this;
    const remove = async () => {
      const batch = source.paging ? null : await batchRemove(node, source, rows, signal);
      return batch?.count === rows.length
        ? batch.send(signal)
        : callById(node, source.queue, { signature: signatures.remove, rows }, signal);
    };
    const removal = await settle(remove());
    return (removal.ok ? removal.value : rows.map(() => unknown(removal.error.problem))).map(({ outcome, reason }) => {
      if (outcome !== 'unknown') return outcome === 'done' ? done : halfMoved(name, reason);
      return unknown(`${name} got its copy, but the original may not have been removed: ${reason}`);
    });
  }
}
