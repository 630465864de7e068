import { randomBytes } from 'node:crypto';
import { recover, settle } from '../../../base/errors';
import { emptyMessage, formerIdProperty, type MessageRow } from '../../../model/message/message';
import { inSlices } from '../../../base/yielding';
import { formatBytes, plural } from '../../../base/text';
import { stringField } from '../../../transport/jms';
import type { OpenWireConnection } from '../../../transport/openwire/connection';
import { holdsAmqp } from '../../../transport/openwire/message';
import { jmsMessageId, keyText, type OpenWireRecord } from '../../../transport/openwire/record';
import { sendOpenWire, whileUncommitted } from '../../../transport/openwire/sender';
import { decodeFields, encodeFields } from '../../../transport/openwire/values';
import { numberIn } from '../../native';
import { requireDestination } from '../destination';
import { ClassicInventory } from '../inventory';
import { laterKey } from '../messages/messageIds';
import type { Reader } from '../messages/messagingPorts';
import type { DestinationType } from '../names';
import type { ClassicNode } from '../node';
import type { Sent } from './forwarding';
import { jmsRecord } from './outgoing';

/** About what a message takes in a frame beside its body. */
export const headBytes = 1024;

/**
 * A STOMP client cannot acknowledge a message whose id is not its key. So where the broker has such consumers, ids are
 * kept only for a queue whose consumers are all seen to use other protocols.
 */
export async function losesIds(node: ClassicNode, queue: string, signal: AbortSignal): Promise<boolean> {
  const { stomp } = node.connectors;
  if (stomp.length === 0) return false;
  const consumers = await new ClassicInventory(node).consumers(undefined, signal).catch(recover(null, 'unsupported'));
  if (!consumers) return true;
  const own = consumers.filter(({ address }) => address === queue);
  return (own.length > 0 ? own : consumers).some(({ protocol }) => stomp.includes(protocol ?? ''));
}

export function idCaveat(queue: string): string {
  return `A STOMP client, which may read ${queue}, could not acknowledge a message that kept its JMSMessageID. So each that is sent anew gets a new one, and the old one in the property ${formerIdProperty}.`;
}

export async function frameLimitOf({ ports }: Reader, signal: AbortSignal) {
  const connection = await ports.openWire.take(signal);
  ports.openWire.giveBack(connection);
  const { mostFrameBytes, place } = connection;
  return { mostFrameBytes, place };
}

/** A message may have come through another port, or before the limit was lowered. A row tells only its body's size. */
export async function frameCaveats(
  reader: Reader,
  rows: readonly MessageRow[],
  signal: AbortSignal,
): Promise<string[]> {
  const { mostFrameBytes, place } = await frameLimitOf(reader, signal);
  const count = rows.filter(({ size }) => (size ?? 0) + headBytes > mostFrameBytes).length;
  const limit = `the ${formatBytes(mostFrameBytes)} that wireFormat.maxFrameSize allows on ${place}`;
  return count > 0 ? [`Putting ${plural(count, 'message')} back needs more than ${limit}.`] : [];
}

/** Sends as a producer of its own. It never rejects. */
export async function sendRecords(
  { node, ports }: Reader,
  { type, name }: { type: DestinationType; name: string },
  records: readonly OpenWireRecord[],
  signal: AbortSignal,
): Promise<Sent> {
  const work = async () => {
    const connection = await ports.openWire.take(signal);
    try {
      const newIds = await losesIds(node, name, signal);
      const mark = randomBytes(4).toString('hex');
      const destination = `${type.toLowerCase()}://${name}`;
      const aim = (record: OpenWireRecord) => [
        { ...withNewKey(record, connection, mark, newIds), destination, redeliveries: 0 },
      ];
      const aimed = await inSlices(records, aim, signal);
      // Checked immediately before sending, since the broker would recreate a deleted destination.
      const state = await requireDestination(node.management, type, name, signal, ['MemoryLimit']);
      const result = await sendOpenWire(connection, aimed, signal, numberIn(state, 'MemoryLimit') || Infinity);
      return { ...result, ids: aimed.filter((_, at) => result.outcomes[at]?.status === 'accepted').map(jmsMessageId) };
    } finally {
      ports.openWire.giveBack(connection);
    }
  };
  const result = await settle(work());
  if (result.ok) return result.value;
  return {
    outcomes: records.map(() => ({ status: 'unsent', reason: result.error.problem })),
    failure: result.error,
    ids: [],
  };
}

/**
 * Whether a queue that holds nothing would keep a message. One that is sent in a transaction takes the queue's memory
 * at once, and is then rolled back, so no consumer sees it.
 */
export async function wouldKeep({ node, ports }: Reader, name: string, signal: AbortSignal): Promise<boolean> {
  const used = async () =>
    numberIn(
      await requireDestination(node.management, 'Queue', name, signal, ['MemoryUsageByteCount']),
      'MemoryUsageByteCount',
    ) ?? 0;
  const connection = await ports.openWire.take(signal);
  try {
    const probe = withNewKey(jmsRecord({ ...emptyMessage(), durable: false }), connection, '', false);
    const before = await used();
    return (await whileUncommitted(connection, { ...probe, destination: `queue://${name}` }, used, signal)) > before;
  } finally {
    ports.openWire.giveBack(connection);
  }
}

/** A queue silently drops a message whose key it remembers. So each gets a new key, and carries its id along. */
function withNewKey(
  record: OpenWireRecord,
  connection: OpenWireConnection,
  mark: string,
  newIds: boolean,
): OpenWireRecord {
  const isNew = record.key.connection === '';
  const key = isNew
    ? { connection: connection.id, session: 1n, producer: 1n, sequence: BigInt(connection.nextNumber()) }
    : laterKey(record.key, mark);
  const textId = record.textId ?? (isNew ? null : keyText(record.key));
  if (!newIds || textId === null || holdsAmqp(record)) return { ...record, key, textId };
  const fields = decodeFields(record.properties).filter(({ name }) => name !== formerIdProperty);
  const properties = encodeFields([...fields, stringField(formerIdProperty, jmsMessageId(record))]);
  return { ...record, key, textId: null, properties };
}
