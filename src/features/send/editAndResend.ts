import * as z from 'zod';
import { writesSingleMessages, type SingleMessageWrites } from '../../model/capabilities/messageWrites';
import { accessRefusal } from '../../model/connection/access';
import { invalid, notFound, settle, unsafe, unsupported } from '../../base/errors';
import { done, failed, halfMoved, isHalfMoved, leftToOther, skipped, unknown, type ItemResult } from '../../model/job';
import { differences, formOf } from './differences';
import { applyEdit, choiceOf, editArguments, editsBody } from './bodies/editedCopy';
import { sameBody } from '../../model/message/messageFile';
import type { Message, MessageRow, OutgoingMessage } from '../../model/message/message';
import { idText } from '../../model/message/valueText';
import { splitAddress } from '../../model/routing/bindings';
import { toRoutedMessage } from '../../model/routing/routedMessage';
import type { SendRoute, Routes } from '../../model/routing/sendRoutes';
import { listOf } from '../../base/text';
import type { Queue } from '../../model/topology';
import { sentenceOf } from '../../model/capabilities/unavailable';
import { nameArgument, queueArgument } from '../../engine/commands/command';
import type { JobRun } from '../../engine/jobs/runner';
import type { MessageInput } from './files/entries';
import { checkMessages } from './files/messageInput';
import { pin } from '../../engine/reads/pinning';
import { requireSameBroker } from '../../engine/reads/refs';
import { defineAction, needsOn, type ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { withQueueLocked, isConsumed, whyNoPause } from '../../engine/writes/queueLock';
import { reconcileArrival } from '../../engine/writes/tracing';
import { sendingOf } from '../../engine/writes/lookups';
import {
  keepCopy,
  resumption,
  entryOf,
  reconcileDeparture,
  noUndoNote,
  offerUndo,
  safetyCopyArgument,
} from '../repair';
import { Dispatch, traceOf } from './dispatch';
import { addressOfQueue, displacing, inputArguments, inputOf, workspaceOf } from './input';
import { readRoutes } from './readRoutes';

const purpose = 'Edit and Resend';
const removal = { kind: 'remove' } as const;

export const editAndResend = defineAction({
  name: 'editAndResend',
  title: 'Edit and Resend a Message…',
  description: 'Sends an edited copy of a message.',
  label: 'Edit and Resend',
  icon: 'edit',
  order: 40,
  on: ['message'],
  buttonAt: { message: true },
  needsWhole: true,
  takes: 'onRequest',
  words: { label: 'Resend', verb: 'resend', done: 'resent' },
  storable: { anywhere: ['removeOriginal', 'format', 'type', 'schema'] },
  arguments: {
    queue: queueArgument,
    ref: nameArgument.describe('The original message.'),
    ...inputArguments,
    ...editArguments,
    target: nameArgument
      .optional()
      .describe('The queue that the copy goes to. With no `message` or `file`: where it failed, or else its own.'),
    removeOriginal: z.boolean().optional().describe('Remove the original once the copy has arrived.'),
    ...safetyCopyArgument,
  },
  flag: 'resubmit',
  reason: 'guarded',
  onMessages: true,
  about: ({ queue, target }) => ({ queue, subject: target }),
  reconcile: (context, job, items) =>
    (job.request?.removeOriginal ? reconcileDeparture('moved') : reconcileArrival)(context, job, items),
  resume(job, left, given) {
    const removal = left.every(isHalfMoved) && resumption(job, left, false);
    return removal ? { ...removal, action: 'delete' } : given && { args: given, afresh: true };
  },
  offered: ({ sending }) => sending !== undefined,
  unavailableReason: ({ writes, reads, session }, queue) =>
    Promise.resolve(
      (writes.sending?.text ? null : writes.sending?.exactUnavailable()) ??
        (queue && accessRefusal(session.profile, queue.name, 'content', purpose)?.message) ??
        (queue && reads.browsing?.wholeBodiesUnavailable(queue)) ??
        null,
    ),

  async plan(context, args) {
    const { queue: name, ref, file, message, removeOriginal = false } = args;
    const { signal } = context;
    const sending = sendingOf(context);
    const queue = await context.reads.inventory.queue(name, signal);
    const { row, raw, stored } = await original(context, queue, ref, removeOriginal);
    const hasHeaders = file !== undefined || message !== undefined;
    const target = args.target ?? (hasHeaders ? undefined : (row.origin?.queue ?? name));
    const address = target === undefined ? undefined : await addressOfQueue(context, target);
    const given: OutgoingMessage = hasHeaders
      ? await onlyMessage(context, inputOf('editAndResend', { file, message }), address)
      : { ...stored, address: address ?? null };
    const reader = await context.engine.schemas.reader(context.session.profile, name, [stored.body]);
    const { read, body } = applyEdit(reader, stored, args);
    const edited = {
      ...(editsBody(args) ? withBody(given, stored, body) : given),
      protocol: given.protocol ?? stored.protocol,
    };
    await sending.prepare?.(signal);
    const remover = removeOriginal ? await removerFor(context, queue) : undefined;

    const to = toRoutedMessage(edited).address;
    const text = sending.exactUnavailable() === null ? undefined : sending.text;
    const routeNow = async (signal: AbortSignal) => {
      const routes = await readRoutes(context, sending, [to], { signal, rescue: false });
      const route = routes.of(text?.asSent(edited) ?? edited);
      requireArrival(route, target, removeOriginal);
      if (removeOriginal) await requireRoom(context, route, routes, signal);
      return { route, clustered: routes.clustered };
    };
    const { route } = await routeNow(signal);
    const caveats = text?.warnings ?? (await sending.caveats?.(route.queues, signal)) ?? [];
    // Back where it failed, it is a dead letter no more.
    const origin = route.queues.some((each) => each.name === edited.origin?.queue) ? null : edited.origin;
    const bytes = sending.edited(raw, { ...edited, origin, address: splitAddress(to).address }, route.routingType);
    const copy = sending.decode(bytes);
    const asText = text?.asSent({ ...copy, delay: edited.delay, routingType: edited.routingType });
    const content = asText ?? bytes;
    const changes = differences(sending.decode(sending.forResend(raw)), asText ?? copy, (each) =>
      reader.read(each, choiceOf(read)),
    );
    const names = route.queues.map((each) => each.name);
    const entries = [entryOf(queue, row, 'waiting')];
    const wantsUndo = removeOriginal && args.safetyCopy !== false;
    const offer = wantsUndo ? await offerUndo(context, { queues: [queue], entries, label: 'Resend' }) : '';
    const undo = typeof offer === 'string' ? undefined : offer;
    const undoNotes =
      typeof offer !== 'string' ? offer.notes : removeOriginal ? [noUndoNote(offer, args.safetyCopy)] : [];
    const pauses = removeOriginal && isConsumed(queue) && !(await whyNoPause(context, queue));
    const reached = names.length === 1 ? names[0] : target;
    return {
      title: `Resend 1 message from ${name} to ${target ?? to}`,
      chosen: `one message, broker id ${row.brokerId}`,
      notes: sentences(
        changes.length > 0 ? `Changes:\n${changes.join('\n')}` : 'Nothing in the message has been changed.',
        editsBody(args) && body.kind === 'bytes' && `The body stays ${formOf(read)}.`,
        names.length > 0 && `It ${route.sure.length === names.length ? 'will' : 'can'} reach ${listOf(names, 20)}.`,
        displacing(route.queues),
        ...caveats,
        removeOriginal
          ? `The original is removed from ${name} once the copy is known to be there.`
          : `The original stays on ${name}.`,
        ...undoNotes,
        pauses && `${name} is paused for that moment, so that no consumer takes the original too.`,
      ),
      button: undo ? undo.button : removeOriginal ? 'Resend Without Undo' : undefined,
      request: { removeOriginal },
      items: [{ ref, messageId: idText(row.messageId), brokerId: row.brokerId, target: reached }],
      needs: [
        ...needsOn([name], 'content', purpose),
        ...needsOn(removeOriginal ? [name] : [], 'delete', purpose),
        ...needsOn([target ?? to, ...names], 'send', purpose),
      ],
      destinations: names,
      run: (job) =>
        withQueueLocked(context, job, queue, pauses ? 'pause' : 'allow', () =>
          removeOriginal ? job.copying(name, () => resend(job)) : resend(job),
        ),
    };

    async function resend(job: JobRun): Promise<void> {
      await job.turn(1);
      const now = await routeNow(job.signal);
      if (now.route.queues.some((each) => !names.includes(each.name))) {
        throw unsafe('The message would now reach a queue that the preview did not name.');
      }
      if (remover && (await remover.stillWaiting(queue, [row], job.signal)).length === 0) {
        return job.settle([0], skipped(`the original is no longer waiting on ${name}, so nothing was sent`));
      }
      if (remover && (await job.halfMovedByOthers(name)).has(row.brokerId)) return job.settle([0], leftToOther);
      const [uncopied] = undo ? (await keepCopy(context, job, undo)).keys() : [];
      if (uncopied) return job.settle([0], skipped(`nothing was sent: ${uncopied}`));
      const preparedMessages = [{ route: now.route, content, duplicate: false }];
      const trace = await traceOf(context, preparedMessages, job.signal);
      // A copy on its way to another cluster member is not yet known to be there.
      const dispatch = new Dispatch(sending, now.clustered ? [] : null);
      const write = async (signal: AbortSignal) => {
        const { results, failure } = await dispatch.send(preparedMessages, signal);
        const [sent = unknown('the broker gave no answer')] = results;
        if (sent.outcome === 'done') return remover ? remove(remover, queue, row, listOf(names), signal) : done;
        if (failure) job.note(failure.message);
        job.note(`The original was left on ${name}.`);
        return sent.outcome === 'skipped' ? failed(sent.reason ?? 'not sent') : sent;
      };
      try {
        await job.attempt([0], write, trace);
      } finally {
        for (const sentence of [await dispatch.close(), ...caveats]) job.note(sentence);
      }
    }
  },
});

async function onlyMessage({ engine, signal }: ActionContext, input: MessageInput, address: string | undefined) {
  const checked = await checkMessages(input, { ...workspaceOf(engine), address }, signal);
  if (checked.count === 1) for await (const message of checked.messages(signal)) return message;
  throw invalid(`Edit and Resend takes one message, and the file holds ${checked.count}.`, 'Use Send for several.');
}

/** A message whose body is edited apart from it may leave its body out, or leave it as it was. */
function withBody(given: OutgoingMessage, stored: Message, body: Message['body']): OutgoingMessage {
  if (given.body.kind !== 'none' && !sameBody(given.body, stored.body))
    throw invalid('The body is changed twice: in the message, and apart from it.', 'Remove "body" from the message.');
  const bodySection = given.bodySection ?? stored.bodySection;
  return { ...given, body, bodySection, bodyParts: sameBody(body, stored.body) ? stored.bodyParts : undefined };
}

async function original({ refs, reads, session, signal }: ActionContext, queue: Queue, ref: string, removes: boolean) {
  const refTarget = refs.resolve(ref, session.profile.id, queue.name);
  requireSameBroker(refTarget, session.identity.id);
  if (refTarget.place !== 'waiting' || !reads.browsing) {
    throw unsupported('Only a waiting message can be resent: the broker shows no other body.');
  }
  const [found] = await pin(reads.browsing, queue, [refTarget], signal);
  if (found?.status !== 'one') {
    throw notFound(`The message cannot be resent: ${found?.reason}.`);
  }
  const { row, raw, join, notice, message } = await reads.browsing.open(queue, found.row, signal);
  if (raw === null || message.incomplete) {
    throw unsafe('The original cannot be read whole, so it cannot be resent.', notice ?? undefined);
  }
  if (removes && join === 'position') {
    const problem = `Other messages on ${queue.name} look like this one, so it is not certain which to remove.`;
    throw unsafe(problem, 'Resend it and keep the original.');
  }
  return { row, raw, stored: message };
}

async function removerFor({ writes: { messages }, signal }: ActionContext, queue: Queue): Promise<SingleMessageWrites> {
  const unavailableReason = await messages?.unavailableReason('remove', queue, signal);
  if (!writesSingleMessages(messages) || !messages.kinds.includes('remove') || unavailableReason) {
    throw unsupported(`The original cannot be removed. ${sentenceOf(unavailableReason)}`.trim());
  }
  await messages.assess(queue, removal, 1, signal);
  return messages;
}

function requireArrival(route: SendRoute, target: string | undefined, removes: boolean): void {
  const refusal = (why: string) => unsafe(`The message was not resent: ${why}.`, 'The original stays.');
  const names = route.queues.map(({ name }) => name);
  const others = names.filter((name) => name !== (target ?? name));
  if (route.nowhere) throw refusal(route.nowhere);
  if (target !== undefined && !names.includes(target))
    throw refusal(`it would not reach ${target}${names.length > 0 ? `, only ${listOf(names)}` : ''}`);
  if (others.length > 0)
    throw refusal(
      `a divert would copy it to ${listOf(others)} too, and only a message with no time to live can get past that`,
    );
  if (removes && !route.certain) throw refusal('it is not certain that a queue would take it');
}

/** On a busy queue other producers move the counter, which would hide that the copy was dropped. */
async function requireRoom({ reads }: ActionContext, route: SendRoute, { topology }: Routes, signal: AbortSignal) {
  const homes = new Set(route.queues.map(({ address }) => address));
  const full = topology.addresses.filter(
    ({ name, paging, limitPercent }) => homes.has(name) && (paging || (limitPercent ?? 0) >= 90),
  );
  const names = full.map(({ name }) => name);
  const settings = names.length === 0 ? [] : ((await reads.monitoring.settings?.(names, signal)) ?? []);
  const dropping = names.find((_, index) => settings[index]?.whenFull === 'drop');
  if (dropping === undefined) return;
  throw unsafe(`The address ${dropping} is full or nearly so, and then drops what is sent.`, 'The original stays.');
}

async function remove(
  messages: SingleMessageWrites,
  queue: Queue,
  row: MessageRow,
  target: string,
  signal: AbortSignal,
): Promise<ItemResult> {
  const step = await settle(messages.prepare(queue, removal, [row], signal));
  if (!step.ok) return halfMoved(target, step.error.problem);
  const sent = await settle(step.value.send(signal));
  const result = sent.ok ? sent.value[0] : unknown(sent.error.problem);
  if (result?.outcome === 'done') return done;
  if (result?.outcome !== 'unknown') return halfMoved(target, result?.reason);
  return unknown(`it was copied, but whether the original was removed is not known: ${result.reason}`);
}
