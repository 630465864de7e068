import { tryTo, unsupported } from '../../../base/errors';
import { plural } from '../../../base/text';
import type { PreparedStep, Restoring } from '../../../model/capabilities/messageWrites';
import { skipped } from '../../../model/job';
import type { Queue } from '../../../model/topology';
import { spliceMessage } from '../../../transport/amqp/codec';
import { requireEffect, resultOfSend } from '../../afterWrite';
import { flagIn } from '../../native';
import { requireReceptive, whyNoArrival } from '../copying';
import { findEndpoint, kindOf } from '../endpoints';
import { readAgain } from '../inventory';
import type { Bodies } from './bodies';
import { decodeDelivered } from './delivered';
import { forResend, queueSender } from './sending';

/** What a queue is made again with, as far as the broker showed it. Ingress and egress start out on. */
const settings = [
  ...['accessType', 'owner', 'permission', 'deadMsgQueue', 'deliveryDelay', 'maxBindCount', 'maxMsgSize', 'maxTtl'],
  ...['maxMsgSpoolUsage', 'maxDeliveredUnackedMsgsPerFlow', 'maxRedeliveryCount', 'rejectLowPriorityMsgLimit'],
  ...['redeliveryDelayInitialInterval', 'redeliveryDelayMaxInterval', 'redeliveryDelayMultiplier'],
  'rejectMsgToSenderOnDiscardBehavior',
];
const switches = [
  ...['consumerAckPropagationEnabled', 'deliveryCountEnabled', 'redeliveryEnabled', 'redeliveryDelayEnabled'],
  ...['rejectLowPriorityMsgEnabled', 'respectMsgPriorityEnabled', 'respectTtlEnabled'],
];
const stepMessages = 100;
/** At ten requests a second, of which a delete takes about four. */
const deletesPerMinute = 150;
const noScheduled = 'This broker has no scheduled messages.';

const expiryOf = (raw: Uint8Array) => tryTo(() => decodeDelivered(raw, { body: false }).expiration) || null;

/** Its time to live would start anew. */
function asItWas(raw: Uint8Array): Uint8Array {
  const expiry = expiryOf(raw);
  const timeToLive = expiry === null ? undefined : Math.min(Math.max(1, expiry - Date.now()), 2 ** 32 - 1);
  return tryTo(() => spliceMessage(forResend(raw), { fields: { timeToLive } })) ?? raw;
}

function requireQueue(queue: Queue): void {
  if (queue.scope !== undefined) throw unsupported('Messages cannot be put back on a topic endpoint.');
}

export function solaceRestoring(bodies: Bodies): Restoring {
  const { parts } = bodies;
  const { vpn } = parts;
  return {
    async recreateQueue(queue, signal) {
      const { name: queueName, native } = queue;
      const given = [
        ...settings.map((key) => [key, native?.[key]]),
        ...switches.map((key) => [key, flagIn(native, key)]),
      ];
      const kept = Object.fromEntries(given.filter(([, value]) => value !== undefined && value !== null)) as object;
      await vpn.semp.create(
        [...vpn.path, 'queues'],
        { ...kept, queueName, ingressEnabled: true, egressEnabled: true },
        signal,
      );
      const isThere = async () => (await findEndpoint(vpn, kindOf(queue), queueName, signal)) !== null;
      await requireEffect(isThere, `${queueName} is not there`);
    },

    async whyNoRestore(queue, rows, signal) {
      if (queue.scope !== undefined) return 'Messages cannot be put back on a topic endpoint.';
      // A restore enables the queue for a while, and the messages make room as they go.
      const unfit = whyNoArrival({ ...queue, enabled: true, native: { ...queue.native, msgSpoolUsage: 0 } });
      return unfit ? `Messages cannot be put back on ${queue.name}: ${unfit}.` : bodies.whyNotAll(queue, rows, signal);
    },

    restoreCaveats: (_queue, { length }) =>
      Promise.resolve([
        ...(length > 0
          ? [
              'A restore publishes them anew over AMQP, so the broker gives them new ids, and headers that AMQP lacks are lost.',
            ]
          : []),
        ...(length > deletesPerMinute
          ? [`Removing them one by one takes about ${plural(Math.ceil(length / deletesPerMinute), 'minute')}.`]
          : []),
      ]),

    whyNoScheduled: () => Promise.resolve(noScheduled),
    prepareTaking: () => Promise.reject(unsupported(noScheduled)),

    assessRestore(queue) {
      requireQueue(queue);
      requireReceptive(null, queue);
      return Promise.resolve({
        notes: ['They are published anew over AMQP, and are eligible for the dead message queue.'],
        destinations: [queue],
      });
    },

    async prepareRestore(planned, messages, signal): Promise<PreparedStep> {
      requireQueue(planned);
      const queue = await readAgain(vpn, planned, signal);
      requireReceptive(null, queue);
      const hasExpired = (raw: Uint8Array) =>
        flagIn(queue.native, 'respectTtlEnabled') === true && (expiryOf(raw) ?? Infinity) <= Date.now();
      const some = messages.slice(0, stepMessages);
      const expired = some.findIndex(hasExpired);
      if (expired === 0) return { count: 1, send: () => Promise.resolve([skipped('it has expired')]) };
      const live = expired < 0 ? some : some.slice(0, expired);
      return {
        count: live.length,
        async send(signal) {
          const sender = queueSender(parts, queue.name);
          const { outcomes } = await sender.send(live.map(asItWas), signal).finally(() => sender.close());
          return live.map((_, at) => resultOfSend(outcomes[at]));
        },
      };
    },
  };
}
