/** What the host and the scan thread say to each other. It is all plain data. */
import type { MessagePort, Worker } from 'node:worker_threads';
import type { ChannelOptions } from 'birpc';
import type { Schemas } from '../../model/body/schema';
import type { BrowsePlan, DialledPort, ScanProtocol } from '../../model/capabilities/scanning';
import type { Endpoint } from '../../model/connection/endpoint';
import type { ConnectionProfile } from '../../model/connection/profile';
import { QueuescopeError, toQueuescopeError } from '../../base/errors';
import type { Message, MessageRow } from '../../model/message/message';
import type { Unread } from '../../model/path/fields';
import type { Criteria, SearchField } from './matching/criteria';
import type { Excerpt } from './matching/excerpt';
import type { Link } from './matching/links';
import type { SearchedMessage } from '../../engine/reads/refs';

/** The queue that messages are read from, and whose access and masking rules apply to them. */
export interface ScannedQueue {
  profile: ConnectionProfile;
  queue: string;
  /** Stands in for the address of a message that names none. */
  address: string;
}

export interface SearchTask extends ScannedQueue {
  kind: 'search';
  criteria: Criteria;
  /** Those in which the term is looked for on this queue. */
  fields: SearchField[];
  previewBytes: number;
  links?: LinkOrder;
  /** The message whose broker's id is looked for, where it will come without that id. */
  sought?: { raw: Uint8Array; row: MessageRow };
}

/** For Follow: the hits are the messages that have one of the `wanted` links, up to `mostHits` of a queue. */
export interface LinkOrder {
  wanted: number[];
  mostHits: number;
}

export interface ExportTask extends ScannedQueue {
  kind: 'export';
  /** An existing file, to which lines are added. */
  file: string;
}

export interface CountTask extends ScannedQueue {
  kind: 'count';
  path: string;
}

/** Another feature's, whose `Work` the thread was given under the name `work`. */
export interface FeatureTask extends ScannedQueue {
  kind: 'feature';
  work: string;
}

/** A new kind of work is one more of these, with its `Work` in `thread/server.ts`. */
export type Task = SearchTask | ExportTask | CountTask | FeatureTask;

/** A task apart from its queue. */
export type TaskOrder<T = Task> = T extends Task ? Omit<T, keyof ScannedQueue> : never;

/** An encoded message, a row to search, or a message to export. */
export type Item = Uint8Array | { row: MessageRow } | { message: Message };

export interface Hit {
  /** Unmasked. If the message came without the broker's id, `searched` is set. */
  row: MessageRow;
  searched?: SearchedMessage;
  excerpt: Excerpt;
  links?: Link[];
  /** How much memory it takes. */
  bytes: number;
}

/** How much more may be scanned and kept. */
export interface Budget {
  scanned: number;
  results: number;
  bytes: number;
}

export const unlimited: Budget = { scanned: Infinity, results: Infinity, bytes: Infinity };

/** What was wrong with a message. */
export type Flaw = Unread | 'too-long';

/** How many messages have each. */
export type Flaws = Partial<Record<Flaw, number>>;

export const flawsOf = (flaws: Flaws) => Object.entries(flaws) as [Flaw, number][];

export function addFlaws(flaws: Flaws, step: Step): void {
  for (const [flaw, count] of flawsOf(step.flaws)) flaws[flaw] = (flaws[flaw] ?? 0) + count;
}

/** The result of one time slice of work. */
export interface Step {
  seen: number;
  hits: Hit[];
  /** For Follow: the hashes of each message's links, and a 0 after each message. */
  links?: number[];
  /** Of a count: how many of these messages have each value. */
  groups?: Map<string | null, number>;
  /** Of a count: how many were grouped under a guess at their type. */
  guessed?: number;
  /** Of another feature's task: whatever its `Work` puts here. */
  found?: unknown;
  flaws: Flaws;
  /** `full`: the budget is spent and another message is at hand. */
  state: 'more' | 'full' | 'end';
  /** What ended the work, after all of the above. */
  failure?: Failure;
}

export interface ScanApi {
  dial(protocol: ScanProtocol, endpoint: Endpoint, clientPrefix: string): Promise<DialledPort>;
  hangUp(): Promise<void>;
  /** Drops whatever is left of the last task. Without `schemas`, those of that task stay. */
  begin(task: Task, schemas?: Schemas): Promise<void>;
  /** Either of these gives the task its messages, which `step` then works through. */
  attach(protocol: ScanProtocol, plan: BrowsePlan): Promise<void>;
  feed(items: Item[]): Promise<void>;
  step(budget: Budget): Promise<Step>;
  /** Closes the browser, if there is one. */
  detach(): Promise<void>;
}

/** For birpc. A step takes as long as it takes, since a cancel ends the thread. */
export function channelOver(port: MessagePort | Worker): ChannelOptions & { timeout: number } {
  return { post: (data) => port.postMessage(data), on: (take) => void port.on('message', take), timeout: -1 };
}

export type Failure = Pick<QueuescopeError, 'kind' | 'problem' | 'nextStep' | 'suggests'>;

export function toFailure(error: unknown): Failure {
  const { kind, problem, nextStep, suggests } = toQueuescopeError(error);
  return { kind, problem, nextStep, suggests };
}

export function fromFailure({ kind, problem, nextStep, suggests }: Failure): QueuescopeError {
  return new QueuescopeError(kind, problem, { nextStep, suggests });
}
