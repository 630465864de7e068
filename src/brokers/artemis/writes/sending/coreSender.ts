import type { MessageSender, SendResult, SendTarget } from '../../../../model/capabilities/sending';
import { settle } from '../../../../base/errors';
import type { Field } from '../../../../model/message/message';
import { inSlices } from '../../../../base/yielding';
import type { QueueKey, RoutingType } from '../../../../model/topology';
import { ByteWriter } from '../../../../transport/binary';
import type { CoreConnection, CorePool } from '../../../../transport/core/connection';
import { routingMark } from '../../../../transport/core/message';
import { type CoreRecord, readRecord } from '../../../../transport/core/record';
import { sendCore } from '../../../../transport/core/sender';
import { byteField } from '../../../../transport/jms';
import type { ArtemisNode } from '../../node';
import type { Prefixes } from '../../prefixes';
import { type ArtemisTarget, linkTarget } from './linkTarget';
import { readBack, readQueueCounters } from './readBack';

/** Names the one queue of an address that is to get a message, past its filter and any divert that copies. */
const routeTo = '_AMQ_ROUTE_TO';

export async function openCoreSender(
  node: ArtemisNode,
  pool: CorePool,
  prefixes: Prefixes,
  target: ArtemisTarget,
  signal: AbortSignal,
): Promise<MessageSender> {
  const connection = await pool.take(signal);
  let isOpen = true;
  return {
    async send(messages, signal) {
      const result = await settle(
        'queue' in target
          ? toQueue(node, connection, prefixes, target, messages, signal)
          : toAddress(node, connection, prefixes, target, messages, signal),
      );
      return result.ok ? result.value : { outcomes: [], failure: result.error };
    },
    close() {
      if (isOpen) pool.giveBack(connection);
      isOpen = false;
      return Promise.resolve();
    },
  };
}

/** Both methods reject only before anything has been sent. */
async function toAddress(
  node: ArtemisNode,
  connection: CoreConnection,
  prefixes: Prefixes,
  target: SendTarget,
  messages: readonly Uint8Array[],
  signal: AbortSignal,
): Promise<SendResult> {
  const { address, capabilities: [kind] = [] } = await linkTarget(node, prefixes, target, signal);
  const type = kind === undefined ? null : kind === 'topic' ? 'multicast' : 'anycast';
  const records = await inSlices(messages, (raw) => [aimed(readRecord(raw), address, type, [])], signal);
  return sendCore(connection, address, records, signal);
}

async function toQueue(
  node: ArtemisNode,
  connection: CoreConnection,
  prefixes: Prefixes,
  { queue, via }: { queue: QueueKey; via?: string },
  messages: readonly Uint8Array[],
  signal: AbortSignal,
): Promise<SendResult> {
  const address = prefixes.forSend(via ?? queue.address ?? queue.name, queue.routingType);
  const before = await readQueueCounters(node, queue, signal);
  const id: Field = { name: routeTo, value: { type: 'binary', value: new ByteWriter().long(before.ID).done() } };
  const records = await inSlices(messages, (raw) => [aimed(readRecord(raw), address, queue.routingType, [id])], signal);
  return readBack(node, queue, before, messages, await sendCore(connection, address, records, signal));
}

/** The broker drops a message that is marked for the other kind of queue. */
function aimed(record: CoreRecord, address: string, type: RoutingType | null, more: Field[]): CoreRecord {
  const own = record.properties.filter(({ name }) => name !== routingMark && !name.startsWith(routeTo));
  const mark = type === null ? [] : [byteField(routingMark, type === 'anycast' ? 1 : 0)];
  return { ...record, id: 0n, address, properties: [...own, ...mark, ...more] };
}
