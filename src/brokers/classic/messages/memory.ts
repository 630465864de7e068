/** What a browse loads stays in the broker's memory until it is consumed, and a full memory stalls every queue. */
import { overLimit, type QueuescopeError } from '../../../base/errors';
import { formatBytes } from '../../../base/text';
import { flagIn, nativeOf, numberIn } from '../../native';
import { provenRow } from '../destination';
import { required } from '../inventoryRows';
import { exec, optionalAttributes, read } from '../management';
import type { ClassicNode } from '../node';
import { browseCapOf } from '../versions';

/** Shares of the broker's memory: the most that a deep read, a look at a few messages and a write may bring it to. */
const brokerShare = { toLoad: 0.5, toLook: 0.8, toChange: 0.9 };
/** The broker itself loads no more of a queue past this share of its limit, but it checks only between pages. */
const ownMark = 0.7;
/** The default of `maxPageSize`. */
export const pageMessages = 200;
/** What the broker counts for a message beside its content. */
export const overheadBytes = 1024;

const attributes = [
  ...['Name', 'QueueSize', 'EnqueueCount', 'DequeueCount', 'CacheEnabled', 'PrioritizedMessages'],
  ...['MemoryLimit', 'MemoryUsageByteCount', 'AverageMessageSize', 'StoreMessageSize', 'MaxPageSize'],
];

/** A write may take more of the broker's memory, since it is how a queue gets drained. */
export type Purpose = 'read' | 'write';

export interface QueueMemory {
  size: number;
  /** How many messages the queue has taken since the broker started. */
  added: number;
  /** How many have left it since the broker started, expired ones included. */
  departed: number;
  /** It stays the same for as long as the same messages lead the queue. */
  headStamp: string;
  /** How many a browser cannot see yet. `null` where the broker does not tell. */
  unpaged: number | null;
  /** The most that one browse gives where a policy entry matches the queue. `null` where the broker does not tell. */
  browseCap: number | null;
  /** Its `maxPageSize`. Each round of a browse loads so many. */
  pageSize: number;
  messageBytes: number;
  /** Whether a browse of the whole queue would stay within the memory limits. */
  fits: boolean;
  /** How many more may be loaded. */
  room: number;
  /** How many more bytes the queue can take, and still be browsed to its end. */
  spareBytes: number;
  /** Whether a browse for a few messages, which loads a page or two, may be made. */
  mayLook: boolean;
  /** Whether management may list its head, which loads that much and no more. */
  mayList: boolean;
  /** How many calls a write may make, each of which loads a page. */
  calls: number;
  /** Whether the broker itself has stopped loading this queue. */
  isFull: boolean;
  /** Why no more is loaded, as a sentence. */
  why: string;
}

export function tooFull(queue: string): QueuescopeError {
  const problem = `The broker's memory is nearly full, and each change to ${queue} has it load more of that queue, which can stall every queue.`;
  return overLimit(
    problem,
    "Let consumers catch up, or raise the broker's memoryUsage limit. A restart also frees what was browsed.",
  );
}

/** It rejects where the queue is missing, which a browse would create. */
export async function readMemory(
  { management, identity }: ClassicNode,
  name: string,
  signal: AbortSignal,
  purpose: Purpose = 'read',
): Promise<QueueMemory> {
  const mbean = management.destination('Queue', name);
  const [state, cursor, whole] = await management.bulk(
    [
      read(mbean, [...attributes, ...browseCapOf(identity)]),
      exec(mbean, 'cursorSize()'),
      read(management.broker, ['MemoryLimit', 'MemoryPercentUsage']),
    ],
    signal,
  );
  const [row, broker] = [provenRow(state, 'Queue', name), nativeOf(optionalAttributes(whole))];
  const figure = (key: string) => numberIn(row, key) ?? 0;
  const [size, used, limit] = [
    Number(required(row, 'QueueSize')),
    figure('MemoryUsageByteCount'),
    figure('MemoryLimit'),
  ];
  const pageSize = figure('MaxPageSize') || pageMessages;
  const unpaged = cursor?.ok && typeof cursor.value === 'number' ? cursor.value : null;
  const messageBytes = Math.max(figure('AverageMessageSize'), figure('StoreMessageSize') / (size || 1) + overheadBytes);
  const onDisk = flagIn(row, 'CacheEnabled')
    ? 0
    : Math.min((unpaged ?? size) * messageBytes, size * messageBytes - used);
  const isFull = onDisk > 0 && used >= ownMark * limit;
  const most = isFull ? 0 : Math.max(0, Math.min(onDisk, ownMark * limit - used + pageSize * messageBytes));

  const brokerLimit = numberIn(broker, 'MemoryLimit') ?? limit;
  // The broker tells its own use in whole percent only.
  const brokerUsed = Math.max(used, ((numberIn(broker, 'MemoryPercentUsage') ?? 0) / 100) * brokerLimit);
  const brokerRoom = brokerShare.toLoad * brokerLimit - brokerUsed;
  // At its own limit a queue blocks its producers.
  const queueRoom = 0.95 * limit - used;
  const room = Math.max(0, Math.min(brokerRoom, queueRoom));
  const page = pageSize * messageBytes;
  const roomUpTo = (share: number) => Math.max(0, share * brokerLimit - brokerUsed);
  const departed = figure('DequeueCount');
  const stamp = [departed, figure('EnqueueCount') - size, flagIn(row, 'PrioritizedMessages') && size];
  return {
    size,
    added: figure('EnqueueCount'),
    departed,
    headStamp: stamp.join(' '),
    unpaged,
    browseCap: numberIn(row, 'MaxBrowsePageSize'),
    pageSize,
    messageBytes,
    fits: most <= room,
    room: Math.floor(room / messageBytes),
    spareBytes: Math.min(brokerRoom, ownMark * limit - used) - onDisk,
    mayLook: Math.min(most, 2 * page) <= roomUpTo(purpose === 'write' ? brokerShare.toChange : brokerShare.toLook),
    mayList:
      Math.min(most, (2 * pageMessages - size + (unpaged ?? size)) * messageBytes) <= roomUpTo(brokerShare.toChange),
    calls: most <= roomUpTo(brokerShare.toChange) ? Infinity : Math.floor(roomUpTo(brokerShare.toChange) / page),
    isFull,
    why:
      limit < brokerLimit && (isFull || queueRoom < brokerRoom)
        ? `The rest does not fit in the ${formatBytes(limit)} of memory that the queue's memoryLimit allows.`
        : `What is read stays in the broker's memory, and more would take over ${100 * brokerShare.toLoad}% of its memoryUsage limit of ${formatBytes(brokerLimit)}, which can stall every queue.`,
  };
}
