import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { mkdir, rm, writeFile } from '../../base/patientFiles';
import { namesIn, tryLock, type Lock } from '../../base/storage';

/** What the jobs of all windows tell each other about the queues that they work on. */
export class SharedQueues {
  constructor(private readonly folder: string) {}

  /** The lock by which jobs take turns on a queue. */
  async lock(broker: string, queue: string): Promise<Lock | undefined> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    return tryLock(join(this.folder, nameOf(broker, queue)));
  }

  /** The jobs that may have copied messages of this queue elsewhere, and not removed the originals. */
  async copiers(broker: string, queue: string): Promise<string[]> {
    const prefix = `${nameOf(broker, queue)}.by.`;
    return (await namesIn(this.folder)).flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
  }

  addCopier(broker: string, queue: string, job: string): Promise<void> {
    return writeFile(this.copierPath(broker, queue, job), '', { mode: 0o600 });
  }

  removeCopier(broker: string, queue: string, job: string): Promise<void> {
    return rm(this.copierPath(broker, queue, job), { force: true });
  }

  private copierPath(broker: string, queue: string, job: string): string {
    return join(this.folder, `${nameOf(broker, queue)}.by.${job}`);
  }
}

function nameOf(broker: string, queue: string): string {
  return createHash('sha256')
    .update(JSON.stringify([broker, queue]))
    .digest('hex')
    .slice(0, 32);
}
