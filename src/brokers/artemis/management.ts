import { type Outcome, QueuescopeError } from '../../base/errors';
import type { QueueKey } from '../../model/topology';

export type Resource =
  | { type: 'broker' }
  | { type: 'address'; name: string }
  | ({ type: 'queue' } & QueueKey)
  | { type: 'divert'; name: string; address: string }
  | { type: 'bridge' | 'cluster-connection' | 'acceptor'; name: string };

export const broker: Resource = { type: 'broker' };

export function queueResource({ name, address, routingType }: QueueKey): Resource {
  return { type: 'queue', name, address, routingType };
}

export function missingResource(resource: Resource, cause?: QueuescopeError): QueuescopeError {
  if (resource.type === 'broker') {
    const problem = 'The broker has stopped, or another has taken its port.';
    return new QueuescopeError('unreachable', problem, { nextStep: 'Refresh to connect again.', cause });
  }
  return new QueuescopeError('not-found', `The ${resource.type} "${resource.name}" does not exist.`, { cause });
}

/** A `long` is a bigint. */
export type Argument = string | number | bigint | boolean | null | Record<string, string>;

export type ManagementRequest =
  | { resource: Resource; attributes: readonly string[] }
  /**
   * `signature` names the Java overload: `browse(int,int,java.lang.String)`.
   * With `member`, a list of rows may come as a list of that member's values, which saves most of the reply.
   */
  | { resource: Resource; signature: string; args: readonly Argument[]; member?: string };

export type Attributes = Record<string, unknown>;

/**
 * All that the adapter needs of Artemis management, whichever protocol carries it. No write is ever sent twice.
 * In a reply, a whole number that a double cannot hold is a bigint.
 * A missing resource rejects with `not-found`, and an attribute or operation that this version lacks with `unsupported`.
 */
export interface Management {
  /** The most rows to ask of one `browse`, where large pages are costly. */
  readonly mostRows?: number;
  /** The length at which the transport cuts the bytes in a row, with no mark. */
  readonly mostBytes?: number;
  /** The temporary queue that brings the replies, where one does. */
  readonly replyQueue?: string;
  read(resource: Resource, attributes: readonly string[], signal: AbortSignal): Promise<Attributes>;
  call(resource: Resource, signature: string, args: readonly Argument[], signal: AbortSignal): Promise<unknown>;
  /** Runs in order, in one round trip where it can. Where the promise itself rejects, any number of them may have run. */
  batch(requests: readonly ManagementRequest[], signal: AbortSignal): Promise<Outcome<unknown>[]>;
  /** The same attributes of every resource of a type. */
  readAll(
    type: Exclude<Resource['type'], 'broker'>,
    attributes: readonly string[],
    signal: AbortSignal,
  ): Promise<{ resource: Resource; attributes: Attributes }[]>;
  /** Whether the user's role may run each operation, or `null` where the broker cannot say beforehand. */
  mayCall(resource: Resource, signatures: readonly string[], signal: AbortSignal): Promise<boolean[] | null>;
  close(): Promise<void>;
}
