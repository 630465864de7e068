import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { dayMs } from '../../../base/time';
import type { Job } from '../../../model/job';
import type { IdleWindow, Trigger } from '../../../startup/trigger';

/** Each folder's file of that name, unchecked. The product reads it again with its schema. */
async function* records<Record>(folder: string, file: string): AsyncGenerator<Partial<Record>> {
  for (const name of await readdir(folder).catch(() => [])) {
    if (!/^\d{8}-/.test(name)) continue;
    yield readFile(join(folder, name, file), 'utf8')
      .then((text) => JSON.parse(text) as Record)
      .catch(() => ({}));
  }
}

/**
 * One that this window could run at its time, that may have been cut off, that went wrong with nobody told, or that has
 * left a queue paused or enabled.
 */
async function hasOpenJob(window: IdleWindow): Promise<boolean> {
  for await (const { job } of records<{ job: Job }>(join(window.storage, 'jobs'), 'job.json')) {
    if (job?.status === 'scheduled') {
      if (window.mayHave(job.connectionId)) return true;
    } else if (job?.status === 'running' || job?.paused?.length || job?.enabled?.length) return true;
    else if (job?.id && job.status !== 'completed' && existsSync(join(window.storage, 'jobs', job.id, 'untold')))
      return true;
  }
  return false;
}

/** A safety copy holds content, so it must be deleted on time even if nobody opens the extension. */
async function hasExpiredCopy({ storage }: IdleWindow): Promise<boolean> {
  const days = vscode.workspace.getConfiguration('queuescope').get('safetyCopies.maxDays', 7);
  const copies = records<{ createdAt: string; expiresAt: string }>(join(storage, 'copies'), 'copy.json');
  for await (const { createdAt = '', expiresAt = createdAt } of copies) {
    if (Math.max(Date.parse(createdAt) + days * dayMs, Date.parse(expiresAt)) < Date.now()) return true;
  }
  return false;
}

export const trigger: Trigger = { background: async (window) => (await hasOpenJob(window)) || hasExpiredCopy(window) };
