import { inSlices } from '../../base/yielding';
import * as z from 'zod';
import { restores, type Assessment, type Restoring } from '../../model/capabilities/messageWrites';
import { invalid, settle, unsafe, unsupported } from '../../base/errors';
import { hasEnded, type Job } from '../../model/job';
import { listOf, plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import { nameArgument } from '../../engine/commands/command';
import type { JobRun } from '../../engine/jobs/runner';
import { restoredBy, restoresOf } from '../../engine/jobs/otherJobs';
import type { CopiedMessage } from '../../engine/copies/copyFile';
import type { CopyManifest } from '../../engine/copies/safetyCopies';
import { defineAction, needsOn, riskingDuplicates, type ActionContext, type Plan } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { ifFound, pauseNote, whyNoPause, reread } from '../../engine/writes/queueLock';
import { reconcileArrival } from '../../engine/writes/tracing';
import { sendingOf } from '../../engine/writes/lookups';
import { onJobRow, rowIs } from '../../engine/commands/menus';
import { needing } from './capability';
import { nameOf } from './entry';
import { missingFrom, type Missing } from './missing';
import { putBack } from './puttingBack';
import { reconcileDeparture } from './reconcile';
import { rateArgument } from './selection';
import { findTarget } from './transfers';

/** `toPause` names the queues that the job makes again and pauses before it sends anything. */
const requestSchema = z.object({ target: z.string().optional(), toPause: z.array(z.string()).optional() });

export const restore = defineAction({
  ...needing('restore'),
  name: 'restore',
  title: 'Restore Messages (Undo)…',
  description: "Puts a job's safety copy back.",
  label: 'Restore',
  icon: 'discard',
  order: 600,
  on: [],
  menus: ['inline@1', '1_job@4'].map((group) => onJobRow(group, rowIs('restorable'))),
  words: { label: 'Restore', verb: 'restore', done: 'restored' },
  storable: { anywhere: ['job'], forResume: ['toPause'] },
  arguments: {
    job: nameArgument.describe('The job whose safety copy it is.'),
    queue: z.string().nullable(),
    target: nameArgument.optional().describe('Another queue than the one that the copy came from.'),
    ratePerSecond: rateArgument,
  },
  flag: 'manage',
  reason: 'guarded',
  onJob: true,
  about: ({ queue, job }) => ({ queue, subject: job }),
  reconcile: reconcileArrival,
  resume: ({ subject, queue, request }) => ({
    args: { job: subject, queue, target: requestSchema.parse(request ?? {}).target },
    afresh: true,
  }),
  plan: planRestore,
});

async function planRestore(
  context: ActionContext,
  { job: id, target }: { job: string; target?: string },
): Promise<Plan> {
  const { session, copies, store, contents } = context;
  const writes = context.writes.messages;
  if (!restores(writes)) throw unsupported(`${session.identity.product} cannot put messages back.`);
  const manifest = await copies.manifest(id);
  const earlier = await settledRestores(context, await store.get(id));
  const source = await store.open(id);
  const isHome = source.job.broker === session.identity.id;
  const other = target === undefined ? undefined : await findTarget(context, target);
  const isElsewhere = !isHome || manifest.queues.some(({ name }) => name !== (target ?? name));
  if (isElsewhere) await contents.requireReadable(manifest, source.job, 'Restoring elsewhere');
  const targets = manifest.queues.map((queue) => other ?? queue);
  const restored = await restoredBy(store, earlier);
  const missing = await missingFrom(context, source, manifest, restored);
  const unfinished = earlier.filter(
    ({ status, enabled, resumedAs }) => (status !== 'completed' || enabled) && !resumedAs,
  );
  const messages = () => inFormOf(context, manifest);
  const assess = (queue: Queue, count: number) => writes.assessRestore(queue, count, context.signal, messages);
  const homes = await surveyHomes(context, targets, missing, unfinished, assess);
  const leftPaused = unfinished.flatMap(({ paused = [] }) => paused);
  if (missing.length + homes.absent.length + homes.toPause.length + homes.disabled.length + leftPaused.length === 0) {
    const nothing = `There is nothing to restore from the job ${id}.`;
    if (restored.size > 0) throw invalid(`${nothing} Its messages have been restored already.`);
    throw invalid(`${nothing} It removed none of the messages that it copied.`);
  }
  const unique = [...new Set(targets)];
  const names = unique.map(({ name }) => name);
  const reached = [...new Set([...names, ...homes.reached])];
  const unsure = missing.filter(riskOf).length;
  const back = [...restored.values()].filter(Boolean).length;
  const planOf = async (repeats: boolean): Promise<Plan> => {
    const itemOf = (each: Missing) => [
      { ...each, target: targets[each.queue]?.name, skip: repeats ? undefined : riskOf(each) },
    ];
    const items = await inSlices(missing, itemOf, context.signal);
    return {
      title: `Restore ${plural(missing.length - (repeats ? 0 : unsure), 'message')} to ${listOf(unique.map(nameOf))}`,
      notes: sentences(
        isElsewhere && elsewhereNote(manifest, isHome),
        back > 0 && `This leaves out the ${plural(back, 'message')} restored already.`,
        missing.length > 0 &&
          'They go to the back of the queue, in their order, and to no other queue. Any that has expired is left out.',
        ...homes.notes,
        leftPaused.length > 0 && `An earlier restore left ${listOf(leftPaused)} paused. It is resumed at the end.`,
      ),
      items,
      chosen: 'a safety copy',
      request: { target, toPause: homes.toPause.map(({ name }) => name) },
      continues: unfinished.map((job) => job.id),
      destinations: isElsewhere && isHome ? reached : [],
      needs: [
        ...needsOn(names, 'manage', 'Restore'),
        ...(isElsewhere ? needsOn(reached, 'send', 'Restoring elsewhere') : []),
      ],
      async run(job) {
        await copyAside(context, job, manifest, missing);
        const lock = await copies.lock(id);
        try {
          const others = (await restoresOf(store, id)).filter((each) => each.id !== job.id);
          if (JSON.stringify([...(await restoredBy(store, others))]) !== JSON.stringify([...restored]))
            throw unsafe('Another job has restored from this copy since the preview.');
          await withHomes(context, writes, job, homes, () =>
            putBack(context, writes, job, { targets, paused: homes.paused, items, messages: messages() }),
          );
        } finally {
          await lock.release();
        }
      },
    };
  };
  const otherwise = unsure > 0 ? { button: riskingDuplicates('Restore'), plan: await planOf(true) } : undefined;
  return { ...(await planOf(false)), otherwise };
}

/** Why sending it could repeat it. It then stays in the copy, unless the user chooses otherwise. */
function riskOf({ mayBeBack, doubtful }: Missing): string | undefined {
  if (mayBeBack) return 'an earlier restore was cut off, and nothing shows whether it arrived';
  if (doubtful) return "it left its queue while the job's outcome was in doubt, so a consumer may have taken it";
  return undefined;
}

function elsewhereNote({ queues, connection }: CopyManifest, isHome: boolean): string {
  const from = `The copy was taken from ${listOf(queues.map(nameOf))} on "${connection}"`;
  if (isHome) return `${from}, and its messages go to another queue.`;
  return `${from}: another broker, or this one under another host name.`;
}

/** The earlier restores of a job's copy, once all that the broker can tell of their outcomes is in their reports. */
async function settledRestores(context: ActionContext, source: Job): Promise<Job[]> {
  const { store, recovery } = context;
  const earlier = await restoresOf(store, source.id);
  if (![source, ...earlier].every(hasEnded)) {
    const which = hasEnded(source) ? 'A restore of this copy' : 'That job';
    throw invalid(`${which} is still running.`, 'Wait for it, or cancel it.');
  }
  const isOpen = ({ unknown, broker }: Job) => unknown > 0 && broker === context.session.identity.id;
  // What a move took is missing only if it did not arrive.
  if (isOpen(source) && store.effectsOf(source).takes === 'move')
    await recovery.reconcile(source.id, { reconcile: reconcileDeparture('moved') }, context);
  for (const { id } of earlier.filter(isOpen)) await recovery.reconcile(id, { reconcile: reconcileArrival }, context);
  return restoresOf(store, source.id);
}

interface Homes {
  absent: Queue[];
  /** They were paused when they were deleted, and a queue that is made again starts out running. */
  toPause: Queue[];
  /** A disabled queue takes no messages, so each is enabled for the restore. */
  disabled: Queue[];
  paused: Set<string>;
  /** The names of all that get the messages, those that a target forwards to included. */
  reached: string[];
  notes: string[];
}

async function surveyHomes(
  context: ActionContext,
  targets: Queue[],
  missing: Missing[],
  unfinished: Job[],
  assess: (queue: Queue, count: number) => Promise<Assessment>,
): Promise<Homes> {
  const homes: Homes = { absent: [], toPause: [], disabled: [], paused: new Set(), reached: [], notes: [] };
  const leftEnabled = unfinished.flatMap(({ enabled = [] }) => enabled);
  // One that has sent a message got past its pauses, so a queue that runs now was resumed on purpose.
  const leftRunning = unfinished
    .filter(({ done, unknown }) => done + unknown === 0)
    .flatMap(({ request }) => requestSchema.parse(request ?? {}).toPause ?? []);
  for (const was of new Set(targets)) {
    const now = await ifFound(reread(context, was, context.signal));
    const count = missing.filter(({ queue }) => targets[queue] === was).length;
    const isDisabled = was.enabled === false && (!now || (now.enabled === false && count > 0));
    if (isDisabled || leftEnabled.includes(was.name)) {
      homes.disabled.push(now ?? was);
      homes.notes.push(`${was.name} was disabled. It is enabled while its messages go back, and then disabled again.`);
    }
    if (was.paused && (!now || (!now.paused && leftRunning.includes(was.name)))) {
      homes.toPause.push(was);
      if (now) homes.notes.push(`${was.name} was paused, and an earlier restore left it running. It is paused first.`);
    }
    if (!now) {
      homes.absent.push(was);
      homes.notes.push(`${nameOf(was)} does not exist, and is created first${was.paused ? ', paused' : ''}.`);
    } else if (count > 0) {
      const asThen = isDisabled ? { ...now, enabled: true } : now;
      const { notes, destinations } = await assess(asThen, count);
      homes.notes.push(...notes);
      homes.reached.push(...destinations.map(({ name }) => name));
      if (!now.consumerCount || homes.toPause.includes(was) || (await whyNoPause(context, now))) continue;
      homes.paused.add(now.name);
      homes.notes.push(pauseNote(now, 'for a moment at each step, so that a restore that is cut off repeats nothing'));
    }
  }
  return homes;
}

async function withHomes(
  context: ActionContext,
  writes: Restoring,
  job: JobRun,
  homes: Homes,
  work: () => Promise<void>,
) {
  const { administration } = context.writes;
  const write = (change: (signal: AbortSignal) => Promise<void> | undefined) =>
    job.attempt([], async (signal) => (await change(signal), []));
  // A queue that is made again starts out enabled, so this comes first.
  const enabled = new Set(homes.disabled.map(({ name }) => name));
  if (enabled.size > 0) await job.setEnabled([...enabled]);
  for (const queue of homes.absent) await write((signal) => writes.recreateQueue(queue, signal));
  for (const queue of homes.toPause) {
    await write(async (signal) => {
      const made = await ifFound(reread(context, queue, signal));
      if (made) await administration?.setPaused?.(made, true, queue.configuration.persistedPause === 'true', signal);
    });
  }
  try {
    for (const queue of homes.disabled) await write((signal) => administration?.setEnabled?.(queue, true, signal));
    await work();
  } finally {
    for (const queue of homes.disabled) {
      const disabling = administration?.setEnabled?.(queue, false, AbortSignal.timeout(60_000));
      if (!disabling || !(await settle(disabling)).ok) continue;
      enabled.delete(queue.name);
      await job.setEnabled([...enabled]);
    }
  }
}

/** Adds to the copy what a job that was cut off had only set aside. */
async function copyAside({ copies, writes }: ActionContext, job: JobRun, manifest: CopyManifest, missing: Missing[]) {
  const aside = missing.filter(({ isAside }) => isAside);
  const queue = manifest.queues[aside[0]?.queue ?? 0];
  const keep = (messages: ReadonlyMap<string, Uint8Array>) =>
    copies.keep(manifest, async (add) => {
      for (const { item, queue, brokerId = '' } of aside) {
        const raw = messages.get(brokerId);
        if (raw) await add({ item, queue, raw });
      }
    });
  if (queue) await writes.messages?.aside?.finish(queue, { job: manifest.job, keep }, job.signal);
}

/** Another kind of broker gets each as a new message with the same ids, times and origin. */
async function* inFormOf(context: ActionContext, manifest: CopyManifest): AsyncGenerator<CopiedMessage> {
  const { copies, contents, writes } = context;
  const isForeign = (manifest.kind ?? context.session.profile.kind) !== context.session.profile.kind;
  const decode = isForeign && (await contents.decoderOf(manifest));
  if (isForeign) await sendingOf(context).prepare?.(context.signal);
  for await (const { raw, ...place } of copies.read(manifest.job)) {
    if (decode) yield { ...place, raw: sendingOf(context).encode(decode(raw)) };
    else yield { ...place, raw: (manifest.version === 1 && writes.messages?.forCopy?.(raw)) || raw };
  }
}
