import type { Keeper, PreparedStep } from '../../../model/capabilities/messageWrites';
import { unwrap } from '../../../base/errors';
import { done, failed, skipped } from '../../../model/job';
import type { MessageRow } from '../../../model/message/message';
import { formatCount } from '../../../base/text';
import type { Queue } from '../../../model/topology';
import { asBuffer } from '../../../base/bytes';
import { longField, numberNamed, valueNamed } from '../../../transport/jms';
import type { Delivery } from '../../../transport/openwire/browser';
import { contentOf, holdsAmqp, wrapAmqp } from '../../../transport/openwire/message';
import { encodeRecord, type OpenWireRecord } from '../../../transport/openwire/record';
import { decodeFields, encodeFields } from '../../../transport/openwire/values';
import { type ManagementAnswer, exec } from '../management';
import { readBrokerId } from '../messages/messageIds';
import type { Reader } from '../messages/messagingPorts';
import { jobsFor, mostScheduledCopies, readScheduled } from '../messages/scheduledBodies';
import type { ClassicNode } from '../node';

const stepJobs = 200;

export function isScheduled({ brokerId }: MessageRow): boolean {
  return readBrokerId(brokerId).mark === 'scheduled';
}

/** The broker answers alike whether or not a job exists, so the list is read on either side in the same request. */
export function cancelStep({ management, scheduler }: ClassicNode, rows: readonly MessageRow[]): PreparedStep {
  const ids = rows.slice(0, stepJobs).map(({ brokerId }) => readBrokerId(brokerId).jmsId);
  const idsIn = (answer: ManagementAnswer) => new Set(scheduler.jobsOf(answer).map(({ jobId }) => jobId));
  return {
    count: ids.length,
    async send(signal) {
      const removals = ids.map((id) => exec(scheduler.mbean, 'removeJob(S)', id));
      const answers = await management.bulk([scheduler.listRequest, ...removals, scheduler.listRequest], signal);
      if (answers[1]) unwrap(answers[1]);
      const [before, after] = [idsIn(answers[0]), idsIn(answers.at(-1))];
      return ids.map((id) => {
        if (!before.has(id)) return skipped('it is no longer scheduled');
        return after.has(id) ? failed('the broker took the request, but it is still scheduled') : done;
      });
    },
  };
}

/** A whole message shows a property of this name as the annotation for a due time. */
const dueProperty = 'JMS_AMQP_MA_x-opt-delivery-time';
const [delayProperty, repeatProperty] = ['AMQ_SCHEDULED_DELAY', 'AMQ_SCHEDULED_REPEAT'];

export function whyNoScheduled({ endpoint, scheduler }: ClassicNode): string | null {
  if (!endpoint.brokerUrl) return 'A copy of a scheduled message needs "brokerUrl" in the connection.';
  return scheduler.jobCount > mostScheduledCopies
    ? `Scheduled messages are not copied while the broker has over ${formatCount(mostScheduledCopies)}.`
    : null;
}

/** An AMQP producer's message still has them in its own sections. For any other, persistent is the guess that loses nothing. */
function overwritten(record: OpenWireRecord): Partial<OpenWireRecord> {
  const sections = holdsAmqp(record) && contentOf(record);
  if (!sections) return { persistent: true };
  const { textId, jmsType, persistent } = wrapAmqp(sections);
  return { textId: textId ?? record.textId, jmsType, persistent };
}

/** `cancelStep`, once each is in the copy with the time at which it is next due and the repeats that it has left. */
export async function takingStep(
  reader: Reader,
  { name }: Queue,
  offered: readonly MessageRow[],
  keeper: Keeper,
  signal: AbortSignal,
): Promise<PreparedStep> {
  const rows = offered.slice(0, stepJobs);
  const jobs = new Map((await jobsFor(reader, name, signal)).map((job) => [job.jobId, job]));
  const brokerIds = new Map(rows.map(({ brokerId }) => [readBrokerId(brokerId).jmsId, brokerId]));
  const whole = new Map<string, Uint8Array>();
  const take = (id: string, { record }: Delivery) => {
    const [job, brokerId] = [jobs.get(id), brokerIds.get(id)];
    if (!job || brokerId === undefined) return;
    const fields = decodeFields(record.properties);
    const due = job.due ?? Date.now() + (numberNamed(fields, delayProperty) ?? 0);
    const repeats = valueNamed(fields, repeatProperty)
      ? [{ name: repeatProperty, value: { type: 'int', value: BigInt(job.repeat) } } as const]
      : [];
    const own = fields.filter(({ name }) => ![dueProperty, delayProperty, repeatProperty].includes(name));
    const properties = encodeFields([...own, ...repeats, longField(dueProperty, due)]);
    whole.set(brokerId, encodeRecord({ ...record, ...overwritten(record), properties }));
  };
  await readScheduled(reader, name, null, take, signal);
  const copied = rows.filter(({ brokerId }) => whole.has(brokerId));
  return {
    count: rows.length,
    async send(signal) {
      await keeper.keep(whole);
      const results = (copied.length > 0 ? await cancelStep(reader.node, copied).send(signal) : []).values();
      const left = skipped(
        'the scheduler gave no copy of it: it is no longer scheduled for this queue, or has expired',
      );
      return rows.map(({ brokerId }) => (whole.has(brokerId) && results.next().value) || left);
    },
  };
}

/** A message that `takingStep` copied, as it is to be scheduled now. `null` for any other. */
export function rescheduled(record: OpenWireRecord): OpenWireRecord | null {
  if (!record.properties || !asBuffer(record.properties).includes(dueProperty)) return null;
  const fields = decodeFields(record.properties);
  const due = numberNamed(fields, dueProperty);
  if (due === undefined || valueNamed(fields, delayProperty) || valueNamed(fields, 'scheduledJobId')) return null;
  // A delay would shift every turn of a cron entry.
  const delay = valueNamed(fields, 'AMQ_SCHEDULED_CRON')
    ? []
    : [longField(delayProperty, Math.max(1, due - Date.now()))];
  return { ...record, properties: encodeFields([...fields.filter(({ name }) => name !== dueProperty), ...delay]) };
}
