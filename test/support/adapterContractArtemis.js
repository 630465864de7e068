/** The contract suite's fixture for Artemis. */
import { dataBody, types } from './brokers.js';

export const artemisOffers = [
  ...['oddNames', 'addresses', 'diverts', 'topics', 'consumers', 'browse', 'bodies', 'selectors', 'grouping'],
  ...['scheduled', 'inFlight', 'groups', 'origins'],
  ...['send', 'purge', 'delete', 'restore', 'move', 'resubmit', 'retry', 'editAndResend', 'deliverNow'],
  ...['pause', 'closeConsumer', 'deleteQueue'],
];

function toAmqp({ id, text, bytes, properties = {}, group, delay }) {
  const typed = ([key, value]) => [key, typeof value === 'number' ? types.wrap_int(value) : value];
  return {
    message_id: id,
    body: bytes ? dataBody(bytes) : text,
    application_properties: Object.fromEntries(Object.entries(properties).map(typed)),
    group_id: group,
    ...(delay && { message_annotations: { 'x-opt-delivery-time': types.wrap_long(Date.now() + delay) } }),
  };
}

/** `overrides` change the entry for the connection file. */
export function artemisFixture(broker, overrides) {
  return {
    connection: broker.connection(overrides),
    newQueue: (start) => broker.newQueue(start),
    send: (queue, messages) => broker.send(queue, messages.map(toAmqp)),
    depth: (queue) => broker.count(queue),
    texts: async (queue) => (await broker.browse(queue)).map(({ body }) => body),
    hold: (queue, count, options) => broker.hold(queue, count, options),
    isPaused: (queue) => broker.queue(queue).read('Paused'),
    exists: async (queue) => (await broker.read('QueueNames')).includes(queue),
    divert: (address, forwardingAddress, { moves, filter }) =>
      broker.createDivert({ address, forwardingAddress, exclusive: moves, filter }),
    async subscribe() {
      const topic = broker.unique('topic');
      return { topic, queue: await broker.newQueue('subscription', { address: topic, routingType: 'multicast' }) };
    },
    async deadLetters(messages) {
      const [origin, queue] = [await broker.newQueue('origin'), await broker.newQueue('failed')];
      await broker.addressSettings(origin, { deadLetterAddress: queue });
      await broker.deadLetter(origin, messages.map(toAmqp));
      await broker.waitForCount(queue, messages.length);
      return { queue, origin };
    },
  };
}
