import { emptyMessage } from '../../src/model/message/message.ts';
import { CoreConnection } from '../../src/transport/core/connection.ts';
import { toRecord } from '../../src/transport/core/message.ts';
import { sendCore } from '../../src/transport/core/sender.ts';
import { ArtemisInventory } from '../../src/brokers/artemis/inventory.ts';
import { connectJolokia } from '../../src/brokers/artemis/jolokiaManagement.ts';
import { ArtemisBrowsing } from '../../src/brokers/artemis/messages/browsing.ts';

export const signal = new AbortController().signal;

export async function all(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** The product's browsing of one broker, by queue name. `harm` is what it recorded, by queue. Close it. */
export async function browsingOf(broker, { mayConvert = false, ...overrides } = {}) {
  const endpoint = { ...broker.endpoint, ...overrides };
  const harm = new Map();
  const { NodeID: id, Version: version } = await broker.read(['NodeID', 'Version']);
  const node = {
    endpoint,
    management: await connectJolokia(endpoint, signal),
    identity: { id, name: broker.name, product: 'Apache Artemis', version, role: 'active' },
    harm: {
      reasonFor: (_, queue) => harm.get(queue),
      record: (_, queue, reason) => harm.set(queue, reason),
      mayConvert: () => mayConvert,
    },
    holdsMalformed: new Set(),
  };
  const browsing = new ArtemisBrowsing(node);
  const queue = (name) => new ArtemisInventory(node).queue(name, signal);
  const page = async (name, request) => browsing.page(await queue(name), { offset: 0, limit: 100, ...request }, signal);
  const open = async (name, row, ownSignal = signal) => browsing.open(await queue(name), row, ownSignal);
  return {
    node,
    browsing,
    harm,
    queue,
    page,
    open,
    count: async (name, request = {}) => browsing.count(await queue(name), request, signal),
    /** Opens each row of the first page by itself. */
    async openEach(name) {
      const opened = [];
      for (const row of (await page(name)).rows) opened.push(await open(name, row));
      return opened;
    },
    async stream(name, request = {}) {
      const parts = await all(browsing.stream(await queue(name), request, signal));
      return { raws: parts.flatMap((part) => part.messages ?? []), summary: parts.at(-1).summary };
    },
    close: () => Promise.all([browsing.ports.close(), node.management.close()]),
  };
}

/** Two Core messages that hold what an AMQP one answers for JMSXGroupSeq: the text "stray", and a malformed map. */
export async function sendStrays(broker, address) {
  const properties = [{ name: 'JMSXGroupSeq', value: { type: 'int', value: 0n } }];
  const record = (body) => ({ ...toRecord({ ...emptyMessage(), address, body }), properties });
  const malformed = { ...record({ kind: 'bytes', bytes: Buffer.from('this is no map') }), type: 5 };
  const connection = await CoreConnection.open(broker.endpoint, 'test-', signal);
  await sendCore(connection, address, [record({ kind: 'text', text: 'stray' }), malformed], signal).finally(() =>
    connection.close(),
  );
}
