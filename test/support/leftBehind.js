import { appendFile, cp, readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { newJobId } from '../../src/engine/jobs/jobFiles.ts';

/** A copy of a scheduled job's files, changed to be what a window that closed would have left. */
export async function leftBehind(editor, scheduled, changes, journal = '') {
  const id = newJobId();
  const jobs = path.join(editor.storage, 'jobs');
  const draft = path.join(jobs, `${id}.draft`);
  await cp(path.join(jobs, scheduled), draft, { recursive: true });
  const summary = JSON.parse(await readFile(path.join(draft, 'job.json'), 'utf8'));
  await writeFile(
    path.join(draft, 'job.json'),
    JSON.stringify({ ...summary, job: { ...summary.job, ...changes, id } }),
  );
  await appendFile(path.join(draft, 'journal.jsonl'), journal);
  await rename(draft, path.join(jobs, id));
  if (!changes.status)
    await cp(path.join(jobs, 'scheduled', `${scheduled}.json`), path.join(jobs, 'scheduled', `${id}.json`));
  return id;
}
