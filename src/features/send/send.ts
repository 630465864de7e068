import * as z from 'zod';
import type { Sending } from '../../model/capabilities/sending';
import { invalid, notFound, overLimit, type QueuescopeError, unsafe } from '../../base/errors';
import type { OutgoingMessage } from '../../model/message/message';
import { splitAddress } from '../../model/routing/bindings';
import type { Routes } from '../../model/routing/sendRoutes';
import { formatCount, listOf, plural } from '../../base/text';
import { addressArgument, nameArgument } from '../../engine/commands/command';
import type { JobRun } from '../../engine/jobs/runner';
import { checkMessages, type CheckedMessages } from './files/messageInput';
import { defineAction, type ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { reconcileArrival } from '../../engine/writes/tracing';
import { sendingOf } from '../../engine/writes/lookups';
import { Dispatch, traceOf, type PreparedMessage } from './dispatch';
import { addressOfQueue, bodyArguments, displacing, inputArguments, inputOf, workspaceOf } from './input';
import { readRoutes } from './readRoutes';
import { survey } from './survey';

export const mostRepeats = 1_000_000;
export const mostMessages = 10_000_000;
const stepMessages = 1000;
const stepBytes = 16 * 1024 * 1024;

export const send = defineAction({
  name: 'send',
  title: 'Send Message…',
  description: 'Sends a `file` or a `message`.',
  icon: 'send',
  order: 10,
  group: '3_send@1',
  on: ['queue', 'address', 'broker'],
  buttonAt: { overview: true, queue: true, address: true },
  keepsFocus: true,
  words: { label: 'Send', verb: 'send', done: 'sent' },
  storable: {
    anywhere: ['toOrigin', 'repeat', 'as', 'bytes', 'type', 'format', 'schema'],
    forResume: ['file', 'picked', 'contentHash'],
  },
  arguments: {
    ...inputArguments,
    ...bodyArguments,
    address: nameArgument.optional().describe("In place of each message's own address."),
    queue: nameArgument.optional().describe('In place of `address`: this queue alone.'),
    toOrigin: z.boolean().optional().describe('Send each message to the queue in its `origin`.'),
    repeat: z.int().min(1).max(mostRepeats).optional().describe('How many times all of it is sent.'),
    ratePerSecond: z.number().positive().optional().describe('The most messages a second.'),
  },
  flag: 'send',
  reason: 'guarded',
  unconfirmedWhenOpen: true,
  onMessages: true,
  about: ({ queue, address, message }) => ({ queue: queue ?? null, subject: address ?? addressIn(message) }),
  reconcile: reconcileArrival,
  resume({ request }, _, given) {
    const args = given ?? request;
    return args && { args };
  },
  offered: ({ sending }) => sending !== undefined,
  unavailableReason: ({ writes: { sending } }) =>
    Promise.resolve(sending && !sending.text ? sending.exactUnavailable() : null),

  async plan(context, args) {
    const { signal } = context;
    const sending = sendingOf(context);
    if (args.queue !== undefined && args.address !== undefined) {
      throw invalid('send: Give either the argument "address" or the argument "queue".');
    }
    if (args.toOrigin && (args.queue ?? args.address) !== undefined)
      throw invalid('send: With "toOrigin", give neither "address" nor "queue".');
    const address = args.queue === undefined ? args.address : await addressOfQueue(context, args.queue);
    await sending.prepare?.(signal);
    const text = sending.exactUnavailable() === null ? undefined : sending.text;
    const asSent = (message: OutgoingMessage) => text?.asSent(message) ?? message;
    const inspect = (message: OutgoingMessage) => {
      if (!message.address) throw invalid('The message has no address.', 'Name the queue or address to send it to.');
      sending.encode(asSent(message));
    };
    const addressOf = args.toOrigin ? await originAddresses(context) : undefined;
    const options = { ...workspaceOf(context.engine), address, addressOf, repeat: args.repeat, inspect };
    const input = inputOf('send', args);
    const checked = await checkMessages(input, options, signal);
    const { pinned, resumed } = context;
    if (resumed?.request && resumed.request.contentHash !== checked.contentHash)
      throw unsafe(`${args.file} has changed since it was sent, so the rest cannot be told.`);
    if (checked.count > mostMessages) {
      const problem = `That is ${formatCount(checked.count)} messages, and one send takes ${formatCount(mostMessages)} at most.`;
      throw overLimit(problem);
    }
    const addresses = [...checked.addresses.keys()].filter((each) => each !== null);
    const routes = await readRoutes(context, sending, addresses);
    const surveyed = await survey(checked, routes, asSent, signal);
    const { items, reach } = surveyed;
    const skips = (index: number) =>
      Boolean(pinned?.[index]?.skip ?? (typeof items !== 'number' && items[index]?.skip));
    const sendable = pinned ? pinned.filter((_, index) => !skips(index)).length : surveyed.sendable;
    const { queue, repeat, toOrigin, as, bytes, type, format, schema } = args;
    const how = { as, bytes, type, format, schema };
    const again = { contentHash: checked.contentHash, address: args.address, queue, repeat, toOrigin, ...how };
    const warnings = text?.warnings ?? (await sending.caveats?.(reach, signal)) ?? [];
    const names = reach.map(({ name }) => name);
    const to = queue ?? listOf(toOrigin ? names : addresses, 3);
    const homes = addresses.map((each) => splitAddress(each)).flatMap((each) => each.queue ?? each.address);
    return {
      title: `Send ${plural(sendable, 'message')} to ${to}`,
      chosen: args.file === undefined ? 'given in the command' : 'a file',
      notes: sentences(
        names.length > 0 && `${sendable === 1 ? 'It' : 'They'} can reach ${listOf(names, 20)}.`,
        routes.clustered && 'Other cluster members may take messages too, or instead.',
        displacing(reach),
        ...warnings,
        'What is sent cannot be taken back.',
      ),
      items,
      request: 'file' in input ? { file: input.file, picked: input.picked, ...again } : undefined,
      needs: [...new Set([...homes, ...names])].map((on) => ({ on, flag: 'send', purpose: 'Sending' })),
      async run(job) {
        const onward = routes.topology.queues.filter(({ internal, temporary }) => internal && !temporary);
        const dispatch = new Dispatch(sending, routes.clustered ? onward : null);
        const pack = (message: OutgoingMessage) => prepareMessage(sending, routes, asSent(message), text !== undefined);
        try {
          await sendAll(context, job, dispatch, checked, { skips, pack });
        } finally {
          for (const sentence of [await dispatch.close(), ...warnings]) job.note(sentence);
        }
      },
    };
  },
});

/** So that the audit trail names it, for a refusal too. */
function addressIn(message: unknown): string | undefined {
  return z.object({ address: addressArgument }).safeParse(message).data?.address;
}

function prepareMessage(sending: Sending, routes: Routes, message: OutgoingMessage, asText: boolean): PreparedMessage {
  const route = routes.of(message);
  // A message sent back to the queue where it failed is no longer a dead letter.
  const origin = route.queues.some(({ name }) => name === message.origin?.queue) ? null : message.origin;
  const addressed = { ...message, origin, address: splitAddress(message.address ?? '').address };
  const content = asText ? addressed : sending.encode(addressed, route.routingType);
  return { route, content, duplicate: sending.mayBeDuplicate(message) };
}

/** Gives the address that leads to the queue where a message failed, and to no other. */
async function originAddresses({ reads, signal }: ActionContext): Promise<(message: OutgoingMessage) => string> {
  const queues = new Map((await reads.inventory.queues(signal)).map((queue) => [queue.name, queue]));
  return ({ origin }) => {
    if (!origin?.queue) throw invalid('A message has no "origin" with a queue, so nothing says where it failed.');
    const queue = queues.get(origin.queue);
    if (queue) return `${queue.address ?? queue.name}::${queue.name}`;
    throw notFound(`The queue ${origin.queue}, where a message failed, does not exist on this broker.`);
  };
}

async function sendAll(
  context: ActionContext,
  job: JobRun,
  dispatch: Dispatch,
  checked: CheckedMessages,
  { skips, pack }: { skips: (index: number) => boolean; pack: (message: OutgoingMessage) => PreparedMessage },
): Promise<void> {
  const waiting: { index: number; prepared: PreparedMessage; delayed: OutgoingMessage | undefined }[] = [];
  let bytes = 0;
  const flush = async () => {
    for (bytes = 0; waiting.length > 0;) {
      const step = waiting.splice(0, await job.turn(waiting.length));
      const stop: QueuescopeError[] = [];
      // A delay is sent as a due time, which must count from now and not from before the wait for a turn.
      const messages = step.map(({ prepared, delayed }) => (delayed ? pack(delayed) : prepared));
      const trace = await traceOf(context, messages, job.signal);
      const write = async () => {
        const { results, failure } = await dispatch.send(messages, job.signal);
        if (failure) stop.push(failure);
        return results;
      };
      const items = step.map(({ index }) => index);
      await job.attempt(items, write, trace);
      if (stop[0]) throw stop[0];
    }
  };
  let next = 0;
  for await (const message of checked.messages(job.signal)) {
    const index = next++;
    if (skips(index)) continue;
    const prepared = pack(message);
    // Counters cannot tell which of several was dropped, so a possible duplicate goes alone.
    if (prepared.duplicate) await flush();
    waiting.push({ index, prepared, delayed: message.delay ? message : undefined });
    bytes += prepared.content instanceof Uint8Array ? prepared.content.length : 0;
    if (prepared.duplicate || waiting.length >= stepMessages || bytes >= stepBytes) await flush();
  }
  await flush();
}
