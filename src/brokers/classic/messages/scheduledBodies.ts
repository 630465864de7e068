/** The scheduler sends a copy of each of its messages, on request, to a temporary queue. That changes no job. */
import { emptyMessage } from '../../../model/message/message';
import { stringField, longField, valueNamed } from '../../../transport/jms';
import { browseOpenWire, type Delivery } from '../../../transport/openwire/browser';
import { toRecord } from '../../../transport/openwire/message';
import { encodeRecord, type OpenWireRecord, recordFields, toDestination } from '../../../transport/openwire/record';
import { decodeFields, encodeFields } from '../../../transport/openwire/values';
import { types } from '../../../transport/openwire/wire';
import type { Reader } from './messagingPorts';

const scheduler = 'topic://ActiveMQ.Scheduler.Management';
const jobProperty = 'scheduledJobId';

/** The copies pass through the broker's memory, those for other destinations too. So past this many, none is asked for. */
export const mostScheduledCopies = 10_000;

/** `Scheduler.jobsFor`, which on an old release learns each job's destination from its copy. */
export function jobsFor(reader: Reader, queue: string, signal: AbortSignal) {
  const { scheduler, endpoint } = reader.node;
  const locate = async () => {
    const found = new Map<string, string>();
    const take = (job: string, { record }: Delivery) =>
      found.set(job, record.destination?.replace(/^.*?:\/\//, '') ?? '');
    if (scheduler.jobCount <= mostScheduledCopies) await readScheduled(reader, null, null, take, signal);
    return found;
  };
  return scheduler.jobsFor(queue, signal, endpoint.brokerUrl ? locate : undefined);
}

/**
 * Hands over the messages that are scheduled for a queue, or with `null` for any destination, with their job ids, as they were sent but for their JMSType and
 * persistence, which the scheduler overwrites. `due` narrows the request to the jobs of one time.
 * Call it only where the scheduler runs: otherwise the request creates a topic.
 */
export async function readScheduled(
  { ports }: Reader,
  queue: string | null,
  due: number | null,
  take: (job: string, delivery: Delivery) => void,
  signal: AbortSignal,
): Promise<void> {
  const connection = await ports.openWire.take(signal);
  const replyTo = `temp-queue://${connection.id}:${connection.nextNumber()}`;
  const send = (destination: string, own: Partial<OpenWireRecord>) => {
    const key = { connection: connection.id, session: 1n, producer: 1n, sequence: BigInt(connection.nextNumber()) };
    const record = { ...toRecord(emptyMessage()), key, destination, ...own };
    return connection.call(signal, record.type, ...recordFields(record, connection.producerId, null));
  };
  // Management gives a due time in whole seconds.
  const window =
    due === null ? [] : [longField('ACTION_START_TIME', due - 1000), longField('ACTION_END_TIME', due + 2000)];
  const properties = encodeFields([stringField('AMQ_SCHEDULER_ACTION', 'BROWSE'), ...window]);
  try {
    await connection.call(signal, types.destinationInfo, connection.connectionId, toDestination(replyTo));
    await send(scheduler, { replyTo, properties });
    // Nothing marks the end, so we send a marker message, which arrives last.
    await send(replyTo, {});
    for await (const batch of browseOpenWire(connection, { destination: replyTo, consumes: true }, signal)) {
      for (const { record } of batch) {
        if (record.key.connection === connection.id) return;
        const fields = decodeFields(record.properties);
        const job = valueNamed(fields, jobProperty);
        if (job?.type !== 'string' || (queue !== null && record.originalDestination !== `queue://${queue}`)) continue;
        const own: OpenWireRecord = {
          ...record,
          textId: job.value,
          destination: record.originalDestination,
          originalDestination: null,
          jmsType: null,
          properties: encodeFields(fields.filter(({ name }) => name !== jobProperty)),
        };
        take(job.value, { raw: encodeRecord(own), record: own });
      }
    }
  } finally {
    // The temporary queue goes with the connection.
    await connection.close();
    ports.openWire.giveBack(connection);
  }
}
