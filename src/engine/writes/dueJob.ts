import * as z from 'zod';
import { QueuescopeError, toQueuescopeError } from '../../base/errors';
import { storableText, type Storable } from './storable';
import type { Caller } from '../host';
import type { HeldJob } from '../jobs/heldJob';
import type { WriteOptions } from './action';
import type { WritePipeline, PipelineParts } from './writePipeline';
import { JobRedactor } from './redactor';

/** Plans a scheduled job again and runs it. It was confirmed when it was scheduled, and all else is checked anew. */
export async function runDueJob(
  pipeline: WritePipeline,
  { access, execution, store }: PipelineParts,
  held: HeldJob,
  caller: Caller,
  onRequest: boolean,
): Promise<void> {
  const { job } = held;
  let args: WriteOptions = {};
  let storable: Storable | undefined;
  let redactor = new JobRedactor({ masking: [] });
  try {
    if (await store.files.askedToCancel(job.id)) held.stop.abort('cancelled');
    const request = await store.files.request(job.id);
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
    await access.useFor(job, { ...caller, signal }, async (found) => {
      redactor = new JobRedactor(found.session.profile);
      const other = job.destination && (await found.reach(job.destination));
      const context = { ...found, other, pinned, unattended: true };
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
      const detail = redactor.text(storableText(error, { storable }, args));
      if (onRequest && held.job.status === 'scheduled') {
        await store.record(held.job, { outcome: 'refused', detail }).catch(() => undefined);
        throw new QueuescopeError(error.kind, `${error.problem} The job is still scheduled.`, error);
      }
      held.note(detail);
      await held.end('failed', 'not tried: the job could not start');
    }
    await store.recordEnd(held);
  }
}
