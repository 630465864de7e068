import * as z from 'zod';
import { QueuescopeError, toQueuescopeError } from '../../base/errors';
import { storableText, type Storable } from './storable';
import type { Caller } from '../host';
import type { HeldJob } from '../jobs/heldJob';
import type { JobFiles } from '../jobs/jobFiles';
import type { WriteOptions } from './action';
import { useBrokerOf, type BrokerAccess } from './brokerAccess';
import type { Execution } from './execution';
import type { WritePipeline } from './writePipeline';
import { JobRedactor } from './redactor';

/** Plans a scheduled job again and runs it. It was confirmed when it was scheduled, and all else is checked anew. */
export async function runDueJob(
  parts: { pipeline: WritePipeline; access: BrokerAccess; execution: Execution; files: JobFiles },
  held: HeldJob,
  caller: Caller,
): Promise<void> {
  const { pipeline, access, execution, files } = parts;
  const { job } = held;
  let args: WriteOptions = {};
  let storable: Storable | undefined;
  let redactor = new JobRedactor({ masking: [] });
  try {
    if (await files.askedToCancel(job.id)) held.stop.abort('cancelled');
    const request = await files.request(job.id);
    if (!request) throw new QueuescopeError('storage', 'What this job was to do is no longer stored.');
    const action = pipeline.action(job.action);
    storable = action.storable;
    args = z.object(action.arguments).parse(request.args);
    const pinned = request.selectsLater
      ? undefined
      : [...held.itemStates.all()].map(({ outcome, reason, kind, ...item }) => ({
          ...item,
          skip: outcome === 'pending' ? undefined : reason,
        }));
    const signal = AbortSignal.any([caller.signal, held.stop.signal]);
    await useBrokerOf(access, job, { ...caller, signal }, async (found) => {
      redactor = new JobRedactor(found.session.profile);
      const context = { ...found, pinned, unattended: true };
      const plan = await pipeline.plan(action, args, context);
      const justification = { reason: job.reason, changeReference: job.changeReference };
      await execution.run(held, { action, args, context, plan, justification }, caller);
    });
  } catch (cause) {
    const error = toQueuescopeError(cause);
    if (error.kind === 'cancelled') {
      // Backing out of a password prompt, or closing the editor, leaves the job waiting.
      if (held.stop.signal.reason !== 'cancelled') return;
      await held.end('cancelled', 'not tried: the job was cancelled');
    } else {
      held.note(redactor.text(storableText(error, { storable }, args)));
      await held.end('failed', 'not tried: the job could not start');
    }
    await execution.recordEnd(held);
  }
}
