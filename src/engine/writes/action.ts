import type * as z from 'zod';
import type { BrokerReads } from '../../model/capabilities/adapter';
import type { BrokerWrites } from '../../model/capabilities/writes';
import type { AccessFlag, ConnectionProfile } from '../../model/connection/profile';
import type { ItemResult, Job, JobItem, JobTarget, TracedItem } from '../../model/job';
import type { Queue } from '../../model/topology';
import type { FormField } from '../../model/view/form';
import type { Unavailable } from '../../model/capabilities/unavailable';
import type { Planned, PlannedItems } from '../jobs/heldJob';
import type { Storable } from './storable';
import type { CopyContents } from '../copies/copyContents';
import type { SafetyCopies } from '../copies/safetyCopies';
import type { ReadSide } from '../readSide';
import type { JobRun } from '../jobs/runner';
import type { JobStore, ActionEffects } from '../jobs/jobStore';
import type { Refs } from '../reads/refs';
import type { ReadSession } from '../connections/session';
import type { ActionLook } from './actionLook';
import type { WriteSettings } from './settings';

/** The broker as an action sees it: unmasked, and with its write interface. */
export interface ActionContext {
  engine: ReadSide;
  copies: SafetyCopies;
  contents: CopyContents;
  store: JobStore;
  recovery: { reconcile(job: string, action: Pick<Action, 'reconcile'>, context: ActionContext): Promise<void> };
  session: ReadSession;
  /** The command's `scope`, in which `reads` looks for the queue that it names. */
  scope?: string;
  reads: BrokerReads;
  writes: BrokerWrites;
  /** The connection that the messages go to, where that is another. */
  other?: ActionContext;
  /** The same for a job that was planned earlier, whatever that connection is now called. */
  reach(target: JobTarget): Promise<ActionContext>;
  refs: Refs;
  settings: WriteSettings;
  /** For planning. A running job has its own. */
  signal: AbortSignal;
  /** The flags that a selector needs on its queue. */
  selectorNeeds(selector: string): [AccessFlag, string][];
  /** The items of a scheduled job that is now due, where it must keep to those that were previewed. */
  pinned?: readonly PlannedItem[];
  /** The job that goes on, with `pinned` for its items. */
  resumed?: Job;
  /** A later round of a job: how many items came `before`, whose broker ids are `seen`, the `most` that it may add, and the `destinations` that were confirmed. */
  round?: { before: number; seen: ReadonlySet<string>; most: number; destinations?: readonly string[] };
  /** A property that each chosen message is to keep. */
  keepsProperty?: string;
  /** How many messages later rounds will add to those that are listed. */
  unlisted?: number;
  /** Nobody is there to choose, as when a scheduled job is due. */
  unattended?: boolean;
}

/** A flag on a queue, or on an address by its name. `purpose` starts the sentence that refuses it. */
export interface AccessNeed {
  on: string;
  flag: AccessFlag;
  purpose: string;
}

export function needsOn(names: readonly string[], flag: AccessFlag, purpose: string): AccessNeed[] {
  return names.map((on) => ({ on, flag, purpose }));
}

export interface PlannedItem extends Planned {
  /** Its target has a copy already, so all that is left of its move is to remove it. */
  isCopied?: boolean;
}

/** The second button of a write that by default leaves out what may be there already. */
export const riskingDuplicates = (label: string): string => `${label} All and Risk Duplicates`;

/** What a write will do. Making one changes nothing; an action that must refuse rejects instead. */
export interface Plan {
  /**
   * "Move 3 messages from a to b". It is stored, so it holds no content. The write pipeline adds the connection and a
   * question mark.
   */
  title: string;
  /** Sentences for the confirmation. They are never stored. */
  notes: string[];
  /** A bare number is for items that have no identity, such as the lines of a file. `null` claims no count. */
  items: PlannedItems<PlannedItem>;
  /** How many messages it touches, where its items may be queues. `null` where the broker does not tell. */
  messages?: number | null;
  /** How the messages were chosen, for the audit trail: "one group". */
  chosen?: string;
  /** Flags beyond the action's own. They are checked before the confirmation, after it, and at each step. */
  needs?: AccessNeed[];
  /** As `needs`, on `ActionContext.other`. */
  targetNeeds?: AccessNeed[];
  /** Queues that the messages go to, none of which may be easier to read than the action's queue. */
  destinations?: string[];
  /** The label of the first button, where the action's will not do. */
  button?: string;
  /** It takes every waiting or every scheduled message of its queue. */
  takesAll?: boolean;
  /** A second button, and what runs in its place. */
  otherwise?: { button: string; plan: Plan };
  /** The queues that it pauses from start to end, as its notes say. */
  pauses?: readonly Queue[];
  /** Whether a scheduled job chooses its messages when it runs. */
  selectsLater?: boolean;
  /** Arguments that hold a scheduled job to what its confirmation promised. */
  promised?: Record<string, unknown>;
  /** What the job stores for `Action.resume`. It holds no content. */
  request?: Record<string, unknown>;
  /** The ids of ended jobs whose work this one finishes. */
  continues?: string[];
  /** Settles every item through `job`. What it leaves pending is skipped. See steps.ts for the usual shapes. */
  run(job: JobRun): Promise<void>;
}

/**
 * Changes a plan, and that of its second button where it lists the same messages: one that lists none takes whatever
 * is there anyway. `pick` finds in a later plan the one for the same button.
 */
export function forBothButtons(plan: Plan, change: (own: Plan, pick: (later: Plan) => Plan) => Partial<Plan>): Plan {
  const first = { ...plan, ...change(plan, (later) => later) };
  const { otherwise } = plan;
  if (!otherwise || !Array.isArray(plan.items) || otherwise.plan.items !== plan.items) return first;
  const second = { ...otherwise.plan, ...change(otherwise.plan, (later) => later.otherwise?.plan ?? later) };
  return { ...first, otherwise: { ...otherwise, plan: second } };
}

/** What every write takes beside its own arguments. */
export interface WriteOptions {
  quiet?: boolean;
  reason?: string;
  changeReference?: string;
  dryRun?: boolean;
  /** The write pipeline honours these three for an action that lists them among its arguments. */
  ratePerSecond?: number;
  at?: string;
  targetConnection?: string;
}

export type ArgumentsOf<Shape extends z.ZodRawShape> = z.infer<z.ZodObject<Shape>> & WriteOptions;

/** One kind of write. The write pipeline does all that is not declared here. */
export interface Action<Args = WriteOptions, Name extends string = string> extends ActionLook, ActionEffects {
  /** The command's name. */
  name: Name;
  /** `label` is the first button and starts a refusal ("Move"). The others end "would ..." and label a done item. */
  words: { label: string; verb: string; done: string };
  /** Each has a description. */
  arguments: z.ZodRawShape;
  /** The arguments that may be stored, beside those that all actions share. */
  storable?: Storable;
  /** Fills in what one argument implies for another, before anything reads them. */
  withDefaults?(args: Args): Args;
  /** What to ask for beyond the target, which `args` names. It changes nothing. */
  form?(context: ActionContext, args: Args): FormField[] | Promise<FormField[]>;
  /** Needed on the queue that `about` gives, or with none on its subject. */
  flag: AccessFlag;
  /** Where a reason is required. */
  reason: 'always' | 'guarded';
  /** With another connection for its target, it only reads its own, which may then be read-only. */
  copies?: boolean;
  /** For an action that always has another connection: those that it takes unless `targetConnection` names one. */
  targetConnections?(usable: readonly ConnectionProfile[]): ConnectionProfile[];
  /** It needs no change reference, because it must be quick in an incident. */
  urgent?: boolean;
  /** It has no confirmation in an open environment. */
  unconfirmedWhenOpen?: boolean;
  /** Its items are messages, so the job's panel opens. */
  onMessages?: boolean;
  /** What it concerns, for policy and the audit trail. `subject` is an address, a divert or a target queue. */
  about(args: Args): { queue: string | null; subject?: string };
  /** The name to type in a guarded environment, where the write takes a whole queue or topic. */
  typedName?(args: Args, plan: Plan): string | undefined;
  /** Whether this kind of broker has it at all. */
  offered(writes: BrokerWrites): boolean;
  /** Why this version, connection, role or queue cannot, or `null`. It is called while pages are drawn. */
  unavailableReason?(context: ActionContext, queue: Queue | undefined): Promise<Unavailable | null>;
  plan(context: ActionContext, args: Args): Promise<Plan>;
  /** Removes what a job that did not complete may have left on the broker, by its `request`. It gives a sentence where there was any. */
  cleanUp?: (context: ActionContext, job: Job) => Promise<string | null>;
  /** Looks at the broker, and gives one result for each item whose outcome is unknown. It changes nothing there. */
  reconcile?(context: ActionContext, job: Job, items: readonly TracedItem[]): Promise<ItemResult[]>;
  /**
   * The write that does the items that are `left`, or `undefined` where the job does not tell enough. It is planned with
   * the job's items pinned, or with `afresh` as a new job. `given` are its arguments, if this window still has them.
   */
  resume?(
    job: Job,
    left: readonly JobItem[],
    given: WriteOptions | undefined,
  ): { action?: string; args: object; afresh?: boolean } | undefined;
}

/** Types `args` from `arguments`, and gives a declaration that can be listed with the others. */
export function defineAction<Name extends string, Shape extends z.ZodRawShape>(
  action: Action<ArgumentsOf<Shape>, Name> & { arguments: Shape },
): Action<WriteOptions, Name> {
  return action;
}
