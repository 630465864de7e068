/** Fetching and the proof of browsing, each through a queue that is made for it. */
import { randomBytes } from 'node:crypto';
import { invalid, isKind, rethrowAfter, settle, unexpectedReply } from '../../../base/errors';
import type { Fetcher, Fetching } from '../../../model/capabilities/fetching';
import { done, failed, skipped } from '../../../model/job';
import { emptyMessage, type MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { encodeMessage } from '../../../transport/amqp/codec';
import { HeldReceiver } from '../../../transport/amqp/heldReceiver';
import { AmqpSender } from '../../../transport/amqp/sender';
import { requireEffect } from '../../afterWrite';
import { numberIn } from '../../native';
import { endpointKinds, findEndpoint, isScratch, kindOf, pathOf, scratchPrefix, scratchProblem } from '../endpoints';
import { readQueue } from '../inventory';
import { megabyte } from '../layout';
import { allRows, groupMessageIdOf } from '../rows';
import { accessProblem, fetchProblem } from '../vpn';
import type { Bodies } from './bodies';
import { addressOf } from './clientPort';
import { attachBrowser, faults, isRefusalOfMode } from './copyLink';
import { mayBeOf, traitsOf, withoutHop } from './delivered';
import { fetchLimits } from './knownBodies';
import type { BrowseParts } from './pass';

const arrival = { patienceMs: 5000, drain: false };

/** Only our client may bind to it, and nothing on it expires, which would put a copy on the dead message queue. */
async function create({ vpn, port }: BrowseParts, queueName: string, room: object, signal: AbortSignal) {
  await port.use(signal, () => Promise.resolve());
  const access = { accessType: 'exclusive', owner: port.username ?? '', permission: 'no-access' };
  const flow = { ingressEnabled: true, egressEnabled: true, respectTtlEnabled: false, maxRedeliveryCount: 0 };
  await vpn.semp.create([...vpn.path, 'queues'], { queueName, ...access, ...flow, ...room }, signal);
  return readQueue(vpn, queueName, signal, 'queues');
}

/** One message is copied at a time, so what arrives next is that message. */
async function openFetcher(
  bodies: Bodies,
  name: string,
  source: Queue,
  rows: readonly MessageRow[],
  signal: AbortSignal,
) {
  const { parts, known } = bodies;
  const { vpn, port } = parts;
  const bytes = rows.reduce((sum, { size }) => sum + (size ?? 0), 0);
  const room = {
    maxMsgSpoolUsage: Math.ceil((2 * bytes) / megabyte) + 10,
    maxMsgSize: numberIn(source.native, 'maxMsgSize') ?? undefined,
    maxDeliveredUnackedMsgsPerFlow: fetchLimits.messages,
    // Other clients may share our username. Our link is attached before the first copy, and leaves them no bind.
    maxBindCount: 1,
  };
  const scratch = await create(parts, name, room, signal);
  const connection = await port.pool.take(signal);
  const link = await HeldReceiver.open(connection, addressOf(name), 'move', signal).catch(
    rethrowAfter(() => port.pool.giveBack(connection)),
  );
  const { copyAction, sourceKey } = kindOf(source);
  let copies = 0;
  return {
    async fetch(row, signal) {
      const replicationGroupMsgId = groupMessageIdOf(row);
      if (replicationGroupMsgId === null) return skipped('it has no replication group message id, which a copy needs');
      const request = { [sourceKey]: source.name, replicationGroupMsgId };
      const copied = await settle(vpn.semp.act(pathOf(vpn, scratch, copyAction), request, signal));
      if (!copied.ok && isKind(copied.error, 'not-found')) return skipped('it is no longer on the queue');
      if (!copied.ok) return failed(copied.error.problem);
      const taken = await settle(link.take(1, arrival, signal));
      if (!taken.ok) return failed(taken.error.problem);
      const [raw] = taken.value.map(withoutHop);
      if (!raw) return failed('its copy did not come out of the scratch queue');
      // The count shows that nothing else has been put there, which could have been taken for the copy.
      const { added } = await readQueue(vpn, name, signal, 'queues');
      if (added !== ++copies || !mayBeOf(traitsOf(raw), row))
        return failed('what came out of the scratch queue may be another message');
      known.keepFetched(source, row, raw);
      return done;
    },
    close: () => link.close().finally(() => port.pool.giveBack(connection)),
  } satisfies Fetcher;
}

/** A login that may not publish still has the attach and SEMP as its witnesses. */
async function sendSample({ port }: BrowseParts, { name }: Queue, signal: AbortSignal): Promise<boolean> {
  const sample = encodeMessage({ ...emptyMessage(), durable: true, body: { kind: 'text', text: 'Queuescope' } });
  const sent = await settle(
    port.use(signal, async (connection) => {
      const sender = await AmqpSender.open(connection, { address: addressOf(name) }, signal);
      return sender.send([sample], signal).finally(() => sender.close());
    }),
  );
  if (!sent.ok && !isKind(sent.error, 'not-permitted')) throw sent.error;
  return sent.ok && sent.value.outcomes[0]?.status === 'accepted';
}

async function prove(parts: BrowseParts, name: string, signal: AbortSignal): Promise<string | null> {
  const { vpn, port, verdict } = parts;
  const scratch = await create(parts, name, { maxMsgSpoolUsage: 1 }, signal);
  const hasSample = await sendSample(parts, scratch, signal);
  let consumes = false;
  const witness = { vpn, verdict: { get: () => undefined, set: () => (consumes = true) } };
  const browse = () =>
    port.use(signal, async (connection) => {
      const { link } = await attachBrowser(witness, connection, scratch, signal);
      const taken = hasSample ? link.take(1, arrival, signal) : Promise.resolve([]);
      if ((await taken.finally(() => link.close())).length === 0 && hasSample)
        throw unexpectedReply('The browse of the scratch queue did not give its message.');
    });
  const isUntouched = async () => {
    const rows = await allRows(vpn, scratch, undefined, signal);
    return !hasSample || (rows.length === 1 && !rows[0]?.redelivered);
  };
  // Only a second delivery would count as a redelivery.
  for (let times = 0; times < 2 && !consumes; times++) {
    const outcome = await settle(browse());
    if (outcome.ok) consumes = !(await isUntouched());
    else if (isRefusalOfMode(outcome.error))
      return (verdict.set('refuses'), `${faults.refuses} ${outcome.error.problem}`);
    else if (!consumes) throw outcome.error;
  }
  verdict.set(consumes ? 'consumes' : 'browses');
  return consumes ? faults.consumes : null;
}

export function solaceFetching(bodies: Bodies): Fetching {
  const { vpn } = bodies.parts;
  return {
    limits: fetchLimits,
    unavailableReason: (what, source) =>
      what === 'fetch' ? (fetchProblem(vpn) ?? scratchProblem(source)) : accessProblem(vpn),
    scratchName: () => `${scratchPrefix}${randomBytes(8).toString('hex')}`,
    open: (scratch, source, rows, signal) => openFetcher(bodies, scratch, source, rows, signal),
    async prove(scratch, signal) {
      const why = await prove(bodies.parts, scratch, signal);
      return why && bodies.withWayOut(why);
    },

    async remove(scratch, signal) {
      if (!isScratch(scratch)) throw invalid(`${scratch} is not a scratch queue.`);
      const isGone = async () => (await findEndpoint(vpn, endpointKinds.queue, scratch, signal)) === null;
      if (await isGone()) return false;
      await vpn.semp.delete([...vpn.path, 'queues', scratch], signal);
      await requireEffect(isGone, `${scratch} is still there`);
      return true;
    },
  };
}
