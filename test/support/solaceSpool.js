/** The queues, topic endpoints and messages of the Solace stand-in. */
import rhea from 'rhea';

/** Keys of a message that SEMP does not list: its AMQP encoding, and the link that it is in flight on. */
export const [content, heldBy] = [Symbol('content'), Symbol('heldBy')];

export const words = {
  queues: { key: 'queueName', quota: 'maxMsgSpoolUsage', told: 'when-queue-enabled' },
  topicEndpoints: { key: 'topicEndpointName', quota: 'maxSpoolUsage', told: 'never' },
};

const counters = [
  ...['spooledMsgCount', 'spooledByteCount', 'msgSpoolPeakUsage', 'deletedMsgCount', 'redeliveredMsgCount'],
  ...['disabledDiscardedMsgCount', 'maxMsgSpoolUsageExceededDiscardedMsgCount', 'maxMsgSizeExceededDiscardedMsgCount'],
  ...['maxRedeliveryExceededToDmqMsgCount', 'maxRedeliveryExceededToDmqFailedMsgCount', 'maxTtlExpiredToDmqMsgCount'],
  ...['maxRedeliveryExceededDiscardedMsgCount', 'maxTtlExpiredToDmqFailedMsgCount', 'maxTtlExpiredDiscardedMsgCount'],
  ...['rxMsgRate', 'txMsgRate', 'rxByteRate', 'txByteRate', 'averageRxMsgRate', 'averageTxMsgRate'],
  ...['replayStartCount', 'replayFailureCount', 'maxTtl', 'maxRedeliveryCount', 'deliveryDelay', 'bindSuccessCount'],
];

export class Spool {
  queues = new Map();
  topicEndpoints = new Map();
  /** What a replay brings back, by endpoint. */
  logged = new Map();
  /** Past 2^53, where a double takes two neighbours for one. */
  lastId = 9007199254740992n;

  constructor(vpn) {
    this.vpn = vpn;
  }

  add(name, attributes = {}, collection = 'queues') {
    const { key, quota, told } = words[collection];
    const identity = { msgVpnName: this.vpn, [key]: name };
    const data = {
      ...identity,
      ...Object.fromEntries(counters.map((counter) => [counter, 0])),
      ...{ accessType: 'exclusive', durable: true, ingressEnabled: true, egressEnabled: true, permission: 'consume' },
      ...{ deadMsgQueue: '#DEAD_MSG_QUEUE', maxMsgSize: 10_000_000, maxBindCount: 1000, owner: '', [quota]: 5000 },
      ...{ maxDeliveredUnackedMsgsPerFlow: 10_000, respectTtlEnabled: false, respectMsgPriorityEnabled: false },
      rejectMsgToSenderOnDiscardBehavior: told,
      ...attributes,
    };
    const endpoint = { name, identity, data, msgs: [], txFlows: [], subscriptions: [] };
    this[collection].set(name, endpoint);
    return endpoint;
  }

  /** Gives the replication group ids. */
  publish(endpoint, count, attributes = {}) {
    return Array.from({ length: count }, () => {
      const msgId = ++this.lastId;
      const message = {
        ...{
          attachmentSize: 120,
          contentSize: 0,
          priority: 4,
          redeliveryCount: 0,
          undelivered: true,
          dmqEligible: true,
        },
        spooledTime: 1_760_000_000 + Number(msgId % 100_000n),
        expiryTime: 0,
        replicationGroupMsgId: `rmid1:0a1b2-3c4d5e6f708-00000000-${msgId.toString(16).slice(-8)}`,
        ...attributes,
        msgId,
      };
      endpoint.msgs.push(message);
      endpoint.data.spooledMsgCount++;
      endpoint.data.spooledByteCount += message.attachmentSize;
      if (attributes.msgId === undefined) this.logged.set(endpoint, (this.logged.get(endpoint) ?? 0) + 1);
      this.onPublish?.();
      return message.replicationGroupMsgId;
    });
  }

  /** Publishes one message, given as rhea takes it or encoded, and gives it as it is spooled. */
  put(endpoint, message, attributes = {}) {
    const raw = Buffer.isBuffer(message) ? message : rhea.message.encode(message);
    const { body, priority = 4 } = rhea.message.decode(raw);
    const attachmentSize =
      typeof body === 'string' ? Buffer.byteLength(body) + 6 : (body?.content?.length ?? raw.length);
    this.publish(endpoint, 1, { attachmentSize, priority, [content]: raw, ...attributes });
    return endpoint.msgs.at(-1);
  }

  /** As a consumer's acknowledgement does. */
  consume(endpoint, message = endpoint.msgs[0]) {
    endpoint.msgs = endpoint.msgs.filter((each) => each !== message);
  }

  /** The messages of an endpoint, as rhea decodes them. */
  read(endpoint) {
    return endpoint.msgs.map((message) => rhea.message.decode(message[content]));
  }

  bind(endpoint, attributes = {}) {
    const flowId = Number(++this.lastId % 100_000n);
    const flow = {
      ...{ flowId, clientName: `worker/${flowId}`, activityState: 'active-consumer', bindTime: 1_760_000_000 },
      ...{ unackedMsgCount: 0, ackedMsgCount: 0, redeliveredMsgCount: 0, windowSize: 255 },
      ...attributes,
    };
    endpoint.txFlows.push(flow);
    endpoint.data.bindSuccessCount++;
    return { close: () => (endpoint.txFlows = endpoint.txFlows.filter((each) => each !== flow)) };
  }

  describe({ data, msgs, txFlows }) {
    const total = (items, key) => items.reduce((sum, item) => sum + item[key], 0);
    return {
      ...data,
      msgSpoolUsage: total(msgs, 'attachmentSize'),
      txUnackedMsgCount: total(txFlows, 'unackedMsgCount'),
    };
  }
}
