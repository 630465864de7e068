import { plural } from '../../base/text';
import type { MessageRow } from '../../model/message/message';
import type { Queue } from '../../model/topology';
import { exportPlace } from '../../engine/exportFile';
import type { JobRun } from '../../engine/jobs/runner';
import type { ActionContext } from '../../engine/writes/action';
import { exportQueue, searchService } from '../search';

/** Refuses a file that an export would refuse, and gives the step that exports the fetched rows to it. */
export async function fetchedFile({ engine, session, refs, signal }: ActionContext, queue: Queue, file: string) {
  const { profile, identity, node } = session;
  await exportPlace(engine.host, { file }, profile.folder?.path, { signal, interactive: false });
  const home = { connection: profile.id, broker: identity.id, node, queue: queue.name, scope: queue.scope };
  return async (job: JobRun, rows: readonly MessageRow[]): Promise<void> => {
    if (rows.length === 0) return job.note('Nothing was fetched, so no file was written.');
    const fetched = refs.issueAll(rows.map((row) => ({ ...home, place: 'waiting', row })));
    const { written, reason } = await exportQueue(
      engine.get(searchService).parts,
      { connection: profile.id },
      { queue: queue.name, file, refs: fetched },
      { signal: job.signal, interactive: false },
    );
    job.note(`Wrote ${plural(written, 'message')} to the file. ${reason ?? ''}`.trim());
  };
}
