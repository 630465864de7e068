/** Move and Park. Both keep a dead letter's origin and a message's expiry, or run only if the user chooses to lose them. */
import * as z from 'zod';
import { invalid, notPermitted, QueuescopeError, settle, unsafe } from '../../base/errors';
import { listOf, plural } from '../../base/text';
import { parkedName, type Queue } from '../../model/topology';
import { sentenceOf } from '../../model/capabilities/unavailable';
import type { MessageRow } from '../../model/message/message';
import { nameArgument } from '../../engine/commands/command';
import type { JobRun } from '../../engine/jobs/runner';
import type { ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { ifFound } from '../../engine/writes/queueLock';
import { requireUsableName } from '../../engine/writes/lookups';
import { singleMessages } from './capability';
import { copyAsPrecaution } from './copying';
import { checkCrossing, crossTo } from './crossing';
import { assign, defineMessageAction, type Intent } from './declaration';
import { howMany, isLive, nameOf, type ChosenMessage } from './entry';
import { reconcileDeparture } from './reconcile';
import { stepThrough } from './stepping';
import { findTarget, sendingTo, toTarget } from './transfers';

const keepOriginArgument = {
  keepOrigin: z
    .boolean()
    .optional()
    .describe('`true` refuses a move that would lose an origin or an expiry, and `false` chooses to lose them.'),
};
const moving = {
  kind: 'move',
  takes: 'move',
  flag: 'move',
  reason: 'always',
  reconcile: reconcileDeparture('moved'),
} as const;

export const move = defineMessageAction({
  ...moving,
  ...toTarget,
  name: 'move',
  title: 'Move Messages…',
  description: 'Moves messages to another queue.',
  icon: 'arrow-right',
  order: 60,
  group: '1_waiting@3',
  buttonAt: { matching: true, messageRows: true },
  words: { label: 'Move', verb: 'move', done: 'moved' },
  arguments: { ...toTarget.arguments, ...keepOriginArgument },
  storable: ['keepOrigin'],
  check: async (context, queue, { target }) =>
    context.other
      ? checkCrossing(context, 'move', queue, target)
      : requireOther(queue, await findTarget(context, target)),
  async intend(context, queue, { entries }, { target: name, keepOrigin }) {
    if (context.other) return crossTo(context, { kind: 'move', queue, entries }, name);
    const target = await findTarget(context, name);
    const title = `Move ${howMany(context, entries)} from ${nameOf(queue)} to ${nameOf(target)}`;
    const loss = await lossOf(context, queue, atRisk(entries, target), target);
    if (loss && keepOrigin) throw cannotKeep(loss);
    const lossy = loss !== null || keepOrigin === false;
    const lost = lossy ? whatIsLost(queue, atRisk(entries, target)) : null;
    const intent = await moveTo(context, { queue, entries, target, lossy });
    return {
      ...intent,
      title,
      notes: sentences(lost && `${lost.sentence} ${loss ?? ''}`.trim(), ...intent.notes),
      button: lost?.button,
      promised: { keepOrigin: !lossy },
    };
  },
});

export const park = defineMessageAction({
  ...moving,
  name: 'park',
  title: 'Park Dead Letters…',
  description: 'Moves dead letters to a side queue.',
  icon: 'archive',
  order: 30,
  group: '1_waiting@2',
  buttonAt: { matching: true, message: true, messageRows: true },
  needsOrigin: true,
  suitsQueue: (name) => !name.endsWith(parkedName('')),
  words: { label: 'Park', verb: 'park', done: 'parked' },
  arguments: { target: nameArgument.optional().describe('The side queue, in place of `QUEUE.parked`.') },
  offered: ({ messages, administration }) =>
    Boolean(messages?.kinds.includes('retry')) && administration?.createQueue !== undefined,
  subject: ({ queue, target }) => target ?? parkedName(queue),
  async intend(context, queue, { entries }, args) {
    const name = args.target ?? parkedName(queue.name);
    const target = await ifFound(findTarget(context, name));
    if (target) requireOther(queue, target);
    const loss = await lossOf(context, queue, atRisk(entries, target), target);
    if (loss) throw cannotKeep(loss);
    const title = `Park ${howMany(context, entries)} from ${nameOf(queue)} in ${name}`;
    const purpose = 'Retry works from there, and sends each to the queue where it failed.';
    if (target) {
      const intent = await moveTo(context, { queue, entries, target, lossy: false });
      return { ...intent, title, notes: [purpose, ...intent.notes] };
    }
    requireUsableName(context, name);
    const refusal = await context.writes.administration?.unavailableReason?.('createQueue', undefined, context.signal);
    if (refusal) throw notPermitted(`${name} does not exist, and cannot be created. ${sentenceOf(refusal)}`);
    const planned = { ...queue, name, address: name };
    for (const entry of entries.filter(isLive)) entry.operation = { kind: 'move', target: planned, copiesFirst: true };
    const { needs = [], destinations } = sendingTo([planned], 'Parking messages');
    return {
      title,
      notes: [`The queue ${name} does not exist, and is created first.`, purpose],
      button: 'Create Queue and Park',
      destinations,
      needs: [...needs, { on: name, flag: 'manage', purpose: 'Creating a queue' }],
      async run(job) {
        const made = await create(context, job, name);
        const now = { ...context, signal: job.signal };
        await (await moveTo(now, { queue, entries, target: made, lossy: false })).run(job);
      },
    };
  },
});

async function create(context: ActionContext, job: JobRun, name: string): Promise<Queue> {
  const find = () => findTarget({ ...context, signal: job.signal }, name);
  await job.alone(name, async () => {
    if ((await settle(find())).ok) return;
    const settings = { durable: true, autoDelete: false, purgeOnNoConsumers: false, ringSize: -1, lastValue: false };
    const definition = { name, address: name, routingType: 'anycast', settings } as const;
    await job.attempt([], async (signal) => {
      await context.writes.administration?.createQueue?.(definition, signal);
      return [];
    });
    job.note(`The queue ${name} was created.`);
  });
  return find();
}

async function moveTo(
  context: ActionContext,
  { queue, entries, target, lossy }: { queue: Queue; entries: readonly ChosenMessage[]; target: Queue; lossy: boolean },
): Promise<Omit<Intent, 'title'> & Required<Pick<Intent, 'run'>>> {
  const retry = goesHome(entries, target);
  const assessment = await assign(context, queue, entries, { kind: 'move', target, lossy, retry });
  const { notes, destinations, safetyCopy, stepsHaveContents: byStep } = assessment;
  return {
    notes: sentences(...notes, safetyCopy),
    ...sendingTo([target, ...destinations], 'Moving messages'),
    async run(job) {
      const keeping = safetyCopy ? await copyAsPrecaution(context, job, { queue, entries, byStep }) : {};
      await stepThrough(context, job, entries, keeping);
    },
  };
}

/** A move of dead letters to the queue where they failed is a retry. */
function goesHome(entries: readonly ChosenMessage[], target: Queue | undefined): boolean {
  return entries.filter(isLive).every(({ row }) => row.origin && row.origin.queue === target?.name && !row.expiration);
}

/** The rows that could lose an origin or an expiry. */
function atRisk(entries: readonly ChosenMessage[], target: Queue | undefined): MessageRow[] {
  return goesHome(entries, target) ? [] : entries.filter(isLive).map(({ row }) => row);
}

async function lossOf(context: ActionContext, queue: Queue, rows: MessageRow[], target: Queue | undefined) {
  return (await singleMessages(context).writes.moveLoss?.(queue, rows, target, context.signal)) ?? null;
}

function whatIsLost(queue: Queue, rows: readonly MessageRow[]) {
  const [origins, expiries] = [rows.filter((row) => row.origin).length, rows.filter((row) => row.expiration).length];
  const lost = sentences(
    origins && `the origin of ${plural(origins, 'message')}, so that Retry leads to ${queue.name}`,
    expiries && `the expiry of ${plural(expiries, 'message')}`,
  );
  const button = `Move Without ${sentences(origins && 'Origin', expiries && 'Expiry').join(' or ')}`;
  return lost.length > 0 ? { sentence: `This move loses ${listOf(lost)}.`, button } : null;
}

function cannotKeep(loss: string): QueuescopeError {
  return unsafe(`The messages would lose their origin or expiry, so none was moved. ${loss}`);
}

function requireOther(queue: Queue, { name, scope }: Queue): void {
  if (name !== queue.name || scope !== queue.scope) return;
  throw invalid(`The messages are already on ${name}.`, 'Name another target.');
}
