/** Reads messages on one connection and sends them on another. An original goes once its copy is known to be there. */
import { settle, tryTo, unsafe, unsupported } from '../../base/errors';
import { yielder } from '../../base/yielding';
import type { Receiver } from '../../model/capabilities/carrying';
import { restores, type StepResult } from '../../model/capabilities/messageWrites';
import { done, halfMoved, skipped, unknown, type ItemResult } from '../../model/job';
import type { MessageRow } from '../../model/message/message';
import type { Queue } from '../../model/topology';
import type { JobRun } from '../../engine/jobs/runner';
import type { ActionContext } from '../../engine/writes/action';
import { onTarget } from '../../engine/writes/otherConnection';
import { reread } from '../../engine/writes/queueLock';
import { keyOfRaw, traceTo } from '../../engine/writes/tracing';
import { singleMessages } from './capability';
import { takeStep, type Placed } from './stepping';

const mostHeld = { messages: 2000, bytes: 16 * 1024 * 1024 };
const removal = { kind: 'remove' } as const;
const gone = skipped('it is no longer waiting: it was consumed, moved or expired, or a consumer holds it');
const notWhole = skipped('it cannot be read whole, so no exact copy of it can be sent');
const expired = skipped('its time to live has run out');

/** The way from one queue to a queue of another connection. */
export class Crossing {
  /** Between brokers of one kind, a message keeps its bytes. */
  private readonly converts: boolean;
  /** The target as the first step found it, since the job may have created it. */
  private found: Queue | undefined;

  private constructor(
    readonly source: ActionContext,
    readonly other: ActionContext,
    readonly queue: Queue,
    readonly target: Queue,
    private readonly receiver: Receiver,
  ) {
    this.converts = source.session.profile.kind !== other.session.profile.kind;
  }

  static async to(source: ActionContext, other: ActionContext, queue: Queue, target: Queue): Promise<Crossing> {
    const receiving = other.writes.carrying?.receiver(target.name, source.signal);
    if (!receiving) throw unsupported(`${other.session.identity.product} takes no messages from another connection.`);
    return new Crossing(source, other, queue, target, await onTarget(other.session.profile, receiving));
  }

  get mayRefuse(): boolean {
    return this.converts || this.receiver.isSelective;
  }

  get caveats(): string[] {
    return this.converts ? this.receiver.caveats : [];
  }

  assess(count: number, signal: AbortSignal) {
    // The receiver turns down whatever a restore would have to warn of.
    const none = async function* () {};
    return this.onTarget(this.placing.assessRestore(this.target, count, signal, none));
  }

  /** By broker id, each message as the target is to get it, or why it stays. */
  async *copies(rows: readonly MessageRow[], signal: AbortSignal): AsyncGenerator<[string, Uint8Array | ItemResult]> {
    const { browsing, writes } = singleMessages(this.source);
    const yieldIfDue = yielder(signal);
    for await (const opened of browsing.openMany(this.queue, rows, signal, 'write')) {
      const { row } = opened;
      if (opened.join === 'gone') yield [row.brokerId, gone];
      else if (!opened.raw || (this.converts && opened.message.incomplete)) yield [row.brokerId, notWhole];
      else yield [row.brokerId, this.convert(writes.forCopy?.(opened.raw, row) ?? opened.raw)];
      await yieldIfDue();
    }
  }

  /** The step that sends the leading copies, and what finds them if it is cut off. */
  async prepare(copies: readonly Uint8Array[], signal: AbortSignal) {
    const { other } = this;
    const target = (this.found ??= await this.onTarget(reread(other, this.target, signal)));
    const step = await this.onTarget(this.placing.prepareRestore(target, copies, signal));
    const keys: string[] = [];
    const yieldIfDue = yielder(signal);
    for (const raw of copies.slice(0, Math.max(1, step.count))) {
      keys.push(keyOfRaw(other, raw));
      await yieldIfDue();
    }
    return { step, trace: await this.onTarget(traceTo(other, [target], keys, signal)) };
  }

  onTarget<T>(work: Promise<T>): Promise<T> {
    return onTarget(this.other.session.profile, work);
  }

  private get placing() {
    const { writes, session } = this.other;
    if (restores(writes.messages)) return writes.messages;
    throw unsupported(`${session.identity.product} takes no messages from another connection.`);
  }

  private convert(raw: Uint8Array): Uint8Array | ItemResult {
    const { carrying } = this.source.writes;
    // An error about a malformed message may quote it.
    const copy = tryTo(() => this.receiver.accept((this.converts && carrying?.portable(raw)) || raw));
    return copy === undefined ? notWhole : typeof copy === 'string' ? skipped(copy) : copy;
  }
}

/** Takes as many of the leading entries as can be held and as the target takes, and gives a result for each of those. */
export async function carryStep(
  job: JobRun,
  crossing: Crossing | undefined,
  kind: 'move' | 'copy',
  offered: readonly Placed[],
): Promise<StepResult[]> {
  if (!crossing) throw unsafe('These messages have no target that was confirmed.');
  let bytes = 0;
  const some = offered
    .slice(0, mostHeld.messages)
    .filter(([, { row }], at) => (bytes += row.size ?? 0) <= mostHeld.bytes || at === 0);
  const rows = some.map(([, { row }]) => row);
  const ways = new Map<string, Uint8Array | ItemResult>();
  const read = async () => {
    for await (const [id, copy] of crossing.copies(rows, job.signal)) ways.set(id, copy);
  };
  const [held] = await Promise.all([kind === 'move' ? unremovable(crossing, rows, job.signal) : [], read()]);
  for (const [id, why] of held) ways.set(id, skipped(why));

  const all = some.map(([index, { row }]) => ({ index, row, way: ways.get(row.brokerId) ?? gone }));
  const open = all.flatMap(({ way, ...each }) => (way instanceof Uint8Array ? { ...each, raw: way } : []));
  const prepared =
    open.length > 0
      ? await crossing.prepare(
          open.map(({ raw }) => raw),
          job.signal,
        )
      : undefined;
  const sent = open.slice(0, prepared?.trace.keys.length);
  const later = open[sent.length]?.index;
  const covered =
    later === undefined
      ? all
      : all.slice(
          0,
          all.findIndex(({ index }) => index === later),
        );
  for (const { index, way } of covered) if (!(way instanceof Uint8Array)) await job.settle([index], way);

  const send = async (signal: AbortSignal) => {
    const answers = prepared ? await crossing.onTarget(prepared.step.send(signal)) : [];
    const results = answers.map((result) => (result.kind === 'expired' ? expired : result));
    if (kind === 'copy') return results;
    const copied = sent.filter((_, at) => results[at]?.outcome === 'done');
    const removals = (await removeOriginals(job, crossing, copied, signal)).values();
    return results.map((result) => (result.outcome === 'done' && removals.next().value) || result);
  };
  const take = () =>
    takeStep(
      job,
      sent.map(({ index }) => index),
      { count: sent.length, send },
      prepared?.trace,
    );
  const results = (!prepared ? [] : await (kind === 'copy' ? take() : job.copying(crossing.queue.name, take))).values();
  return covered.map(({ way }) => (way instanceof Uint8Array ? (results.next().value ?? gone) : way));
}

/** By broker id, why a message could not be removed now. Rejects where the broker may not reach some. */
async function unremovable({ source, queue }: Crossing, rows: readonly MessageRow[], signal: AbortSignal) {
  const now = queue.consumerCount ? await reread(source, queue, signal) : queue;
  const { reach = [], skips } = await singleMessages(source).writes.assess(now, removal, rows.length, signal, rows);
  if (reach.length > 0) throw unsafe(`The originals might not be removed once they are copied. ${reach.join(' ')}`);
  return skips ?? [];
}

/** It never rejects, since the report must say that the target has these. */
async function removeOriginals(
  job: JobRun,
  { source, queue, target }: Crossing,
  copied: readonly { index: number; row: MessageRow }[],
  signal: AbortSignal,
): Promise<ItemResult[]> {
  const results: ItemResult[] = [];
  const remove = async () => {
    await job.copied(copied.map(({ index }) => index));
    while (results.length < copied.length) {
      const rows = copied.slice(results.length).map(({ row }) => row);
      const some = await (await singleMessages(source).writes.prepare(queue, removal, rows, signal)).send(signal);
      results.push(...some);
      if (some.length === 0 || some.some(({ outcome }) => outcome === 'unknown' || outcome === 'failed')) return;
    }
  };
  const ended = await settle(remove());
  // The text of a broker's exception can hold the message that it concerns.
  const why = ended.ok || ended.error.kind === 'broker' ? 'the broker did not go on' : ended.error.problem;
  return copied.map((_, at) => {
    const { outcome, reason } = results[at] ?? unknown(why);
    if (outcome !== 'unknown') return outcome === 'done' ? done : halfMoved(target.name, reason);
    return unknown(`${target.name} got its copy, but the original may not have been removed: ${reason}`);
  });
}
