import type { PreparedStep } from '../../../core/capabilities/messageWrites';
import { unwrap } from '../../../core/errors';
import { done, failed, skipped } from '../../../core/jobs/report';
import type { MessageRow } from '../../../core/message/message';
import { type Answer, exec } from '../management';
import { readBrokerId } from '../messages/messageIds';
import type { ClassicNode } from '../node';

const stepJobs = 200;

export function isScheduled({ brokerId }: MessageRow): boolean {
  return readBrokerId(brokerId).mark === 'scheduled';
}

/** The broker answers alike whether or not a job exists, so the list is read on either side in the same request. */
export function cancelStep({ management, scheduler }: ClassicNode, rows: readonly MessageRow[]): PreparedStep {
  const ids = rows.slice(0, stepJobs).map(({ brokerId }) => readBrokerId(brokerId).jmsId);
  const idsIn = (answer: Answer) => new Set(scheduler.jobsOf(answer).map(({ jobId }) => jobId));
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
