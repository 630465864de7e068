/**
 * Many messages in one call, which is several times faster than a call for each. A filter cannot name broker ids, so
 * it names message ids, and is used only where a listing has just shown that it takes the planned messages alone.
 * On a paging queue, `pagedStep` says where it is safe: before 2.53, a filter pulls every page that it passes into the heap.
 */
import * as z from 'zod';
import type { PreparedStep, StepResult } from '../../../../model/capabilities/messageWrites';
import { isKind, unwrap } from '../../../../base/errors';
import { done, unknown } from '../../../../model/job';
import type { MessageRow } from '../../../../model/message/message';
import { stringLiteral } from '../../../../model/selector/literal';
import { formatCount } from '../../../../base/text';
import type { Queue } from '../../../../model/topology';
import { type Argument, queueResource } from '../../management';
import { underManagementLock } from '../../messages/managementLock';
import { idCondition } from '../../messages/messageIds';
import { inRanges } from '../../messages/narrowFilter';
import { originNames } from '../../messages/origin';
import { readReply } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { roleProblem } from '../role';
import { resultOfError } from './byId';
import type { QueueFacts } from './queueFacts';

const browse = 'browse(int,int,java.lang.String)';
const moveSome = 'moveMessages(int,java.lang.String,java.lang.String,boolean,int)';
const removeMatching = 'removeMessages(int,java.lang.String)';
/** More than any step has, since a commit among the pages can empty one that the call then meets again. */
const flushLimit = 1_000_000;
const leastBatch = 10;
const longestId = 512;
/** A filtered delete scans the whole queue, which beyond this many messages for each removed costs more than it saves. */
const mostScannedForEach = 3000;
const idsSchema = z.array(z.union([z.string(), z.object({ messageID: z.string() }).transform((row) => row.messageID)]));

/**
 * The broker moves the first `count` matches. They share a priority, so whatever arrives later sorts behind them.
 * `null` where they must go by id.
 */
export async function batchMove(
  node: ArtemisNode,
  source: QueueFacts,
  rows: readonly MessageRow[],
  target: Queue,
  signal: AbortSignal,
): Promise<PreparedStep | null> {
  const run = await candidates(node, source, rows, moveSome, signal);
  if (!run) return null;
  const count = await agreeing(node, source.queue, run, filterFor(node, run), run.length, signal);
  if (count < leastBatch) return null;
  const args = [flushLimit, filterFor(node, run.slice(0, count)), target.name, false, count];
  return stepOf(node, source.queue, moveSome, args, count);
}

/** A delete takes every match, so nothing else may match, and nothing that is sent from now on either. */
export async function batchRemove(
  node: ArtemisNode,
  source: QueueFacts,
  rows: readonly MessageRow[],
  signal: AbortSignal,
): Promise<PreparedStep | null> {
  const run = await candidates(node, source, rows, removeMatching, signal);
  if (!run || source.MessageCount > run.length * mostScannedForEach) return null;
  const isQuiet = source.MessagesAdded === source.queue.added;
  if (!isQuiet && run.some(({ timestamp }) => timestamp === null)) return null;
  const newest = Math.max(...run.map(({ timestamp }) => timestamp ?? 0));
  if (!Number.isSafeInteger(newest)) return null;
  const filter = `AMQTimestamp <= ${newest} AND ${filterFor(node, run)}`;
  const isExact = (await agreeing(node, source.queue, run, filter, run.length + 1, signal)) === run.length;
  return isExact ? stepOf(node, source.queue, removeMatching, [flushLimit, filter], run.length) : null;
}

/** The leading rows that one filter can name. A consumer could take one of them, and a filter also meets scheduled messages. */
async function candidates(
  node: ArtemisNode,
  source: QueueFacts,
  rows: readonly MessageRow[],
  signature: string,
  signal: AbortSignal,
): Promise<MessageRow[] | null> {
  if ((source.ConsumerCount > 0 && !source.Paused) || source.ScheduledCount > 0) return null;
  const { management } = node;
  const keys = new Set<string>();
  for (const row of rows.slice(0, management.mostRows)) {
    const key = keyOf(node, row)?.join(' ');
    if (key === undefined || keys.has(key) || row.priority === null || row.priority !== rows[0]?.priority) break;
    keys.add(key);
  }
  if (keys.size < leastBatch) return null;
  const refusal = await roleProblem(management, queueResource(source.queue), signature, signal);
  return refusal === null ? rows.slice(0, keys.size) : null;
}

function keyOf(node: ArtemisNode, row: MessageRow): [name: string, literal: string] | null {
  const id = idCondition(node, row);
  if (id && id[1].length <= longestId && /^[ -~]+$/.test(id[1])) return [id[0], stringLiteral(id[1])];
  const previous = row.origin?.brokerId ?? '';
  return /^[1-9]\d{0,17}$/.test(previous) ? [originNames.brokerId.property, previous] : null;
}

function filterFor(node: ArtemisNode, rows: readonly MessageRow[]): string {
  const literals = new Map<string, string[]>();
  for (const [name, literal] of rows.map((row) => keyOf(node, row)).filter((key) => key !== null)) {
    if (!literals.get(name)?.push(literal)) literals.set(name, [literal]);
  }
  // IN takes strings alone.
  const terms = [...literals].flatMap(([name, values]) =>
    name === originNames.brokerId.property ? inRanges(name, values) : `${name} IN (${values.join(',')})`,
  );
  return `AMQPriority = ${rows[0]?.priority} AND (${terms.join(' OR ')})`;
}

/** How many of the rows are, in order, the first that the filter matches. 0 where it matches more than all of them. */
export async function agreeing(
  node: ArtemisNode,
  queue: Queue,
  rows: readonly MessageRow[],
  filter: string,
  most: number,
  signal: AbortSignal,
): Promise<number> {
  try {
    const { management } = node;
    const request = { resource: queueResource(queue), signature: browse, args: [1, most, filter], member: 'messageID' };
    const [outcome] = await underManagementLock(management, signal, () => management.batch([request], signal));
    const listed = readReply(idsSchema, outcome && unwrap(outcome), 'list of messages');
    const differing = rows.findIndex((row, index) => row.brokerId !== listed[index]);
    return listed.length > rows.length ? 0 : differing < 0 ? rows.length : differing;
  } catch (error) {
    if (isKind(error, 'broker', 'limit')) return 0;
    throw error;
  }
}

function stepOf(node: ArtemisNode, queue: Queue, signature: string, args: Argument[], count: number): PreparedStep {
  const { management } = node;
  return {
    count,
    async send(signal) {
      const request = { resource: queueResource(queue), signature, args };
      const [outcome] = await underManagementLock(management, signal, () => management.batch([request], signal));
      if (outcome && !outcome.ok) return new Array<StepResult>(count).fill(resultOfError(outcome.error));
      const taken = readReply(z.number(), outcome && unwrap(outcome), 'count');
      const mismatch = `the queue changed in the same instant, and the broker took ${formatCount(taken)} for these ${formatCount(count)}`;
      return new Array<StepResult>(count).fill(taken === count ? done : unknown(mismatch));
    },
  };
}
