/** What of a write's arguments may reach the disk. Whatever is not declared is taken for message content. */
import { unsupported, type QueuescopeError } from '../../base/errors';

export interface Storable {
  /** Names, numbers and switches. */
  anywhere?: readonly string[];
  /** Kept in the job's summary, from `Plan.request`, but an error about it may quote content: a file's path. */
  forResume?: readonly string[];
  /** Kept only in the request of a scheduled job, which is deleted when the job ends: a selector. */
  forSchedule?: readonly string[];
}

type Declaring = { storable?: Storable };

/** These mean the same in every action that takes them. */
const common = [
  ...['connection', 'connectionId', 'node', 'scope', 'quiet', 'reason', 'changeReference', 'dryRun'],
  ...['ratePerSecond', 'at', 'queue', 'address', 'target', 'ref', 'refs', 'failure', 'safetyCopy'],
];

function mayStore({ storable = {} }: Declaring, name: string, use: keyof Storable): boolean {
  return [common, storable.anywhere, storable[use]].some((names) => names?.includes(name));
}

const givenIn = (args: object) => Object.entries<unknown>({ ...args }).filter(([, value]) => value !== undefined);

export function storableArguments(action: Declaring, args: object, use: keyof Storable): Record<string, unknown> {
  return Object.fromEntries(givenIn(args).filter(([name]) => mayStore(action, name, use)));
}

/** Without one of its arguments, a scheduled job would not do what was confirmed. */
export function requireSchedulable(action: Declaring & { arguments: object }, args: object): void {
  const [name] =
    givenIn(args).find(([each]) => each in action.arguments && !mayStore(action, each, 'forSchedule')) ?? [];
  if (name) throw unsupported(`A job with "${name}" cannot be scheduled, since that is never stored.`, 'Run it now.');
}

/** The broker and our own checks quote the argument that they reject. */
export function storableText({ kind, message, code }: QueuescopeError, action: Declaring, args: object): string {
  const mayQuote = ['invalid-input', 'broker', 'internal'].includes(kind);
  if (!mayQuote || givenIn(args).every(([name]) => mayStore(action, name, 'anywhere'))) return message;
  return kind === 'broker' ? `The broker refused it${code ? ` (${code})` : ''}.` : 'What was given is not valid.';
}
