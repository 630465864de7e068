import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import { cancelled, QueuescopeError, settle, toQueuescopeError } from '../../base/errors';
import { channelOver, type Failure, fromFailure, type ScanApi } from './threadProtocol';

/** A thread that has run a scan is kept this long, since its code is then compiled for speed. */
const idleMs = 2 * 60 * 1000;
const goodbyeMs = 3000;

/** The host's end of one scan thread. */
export class ScanThread {
  private readonly worker: Worker;
  private readonly rpc: BirpcReturn<ScanApi>;
  private calls = 0;
  private failure: QueuescopeError | null = null;

  constructor(file: string) {
    this.worker = new Worker(file, { execArgv: [] });
    this.rpc = createBirpc<ScanApi>({}, channelOver(this.worker));
    this.worker.on('error', (cause) => {
      const problem = `The scan stopped unexpectedly: ${toQueuescopeError(cause).problem}`;
      void this.end(new QueuescopeError('internal', problem, { cause }));
    });
    this.worker.on('exit', () => void this.end(new QueuescopeError('internal', 'The scan stopped unexpectedly.')));
    this.worker.unref();
  }

  get ended(): boolean {
    return this.failure !== null;
  }

  /** A cancel ends the thread, which is the one way to stop it in the middle of a message. */
  async call<Method extends keyof ScanApi>(
    signal: AbortSignal,
    method: Method,
    ...args: Parameters<ScanApi[Method]>
  ): Promise<Awaited<ReturnType<ScanApi[Method]>>> {
    const abort = () => void this.end();
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    if (this.calls++ === 0) this.worker.ref();
    try {
      return await this.rpc.$call(method, ...args);
    } catch (error) {
      throw this.failure ?? (error instanceof Error ? error : fromFailure(error as Failure));
    } finally {
      signal.removeEventListener('abort', abort);
      if (--this.calls === 0) this.worker.unref();
    }
  }

  async end(reason = cancelled()): Promise<void> {
    this.failure ??= reason;
    this.rpc.$close();
    await this.worker.terminate();
  }
}

/** Lends each search or export a thread of its own. */
export class ScanThreads {
  private spare: { thread: ScanThread; timer: NodeJS.Timeout } | undefined;
  private readonly lent = new Set<ScanThread>();

  constructor(private readonly file: string) {}

  take(): ScanThread {
    const spare = this.takeSpare();
    const thread = spare && !spare.ended ? spare : new ScanThread(this.file);
    this.lent.add(thread);
    return thread;
  }

  /** Starts a thread ahead of its use, as when the search page opens. */
  warm(): void {
    if (!this.spare && this.lent.size === 0) void this.giveBack(this.take());
  }

  /** Resolves once the thread has hung up or ended. */
  async giveBack(thread: ScanThread): Promise<void> {
    const { ok: hungUp } = await settle(thread.call(AbortSignal.timeout(goodbyeMs), 'hangUp'));
    if (!this.lent.delete(thread) || !hungUp || this.spare) return thread.end();
    this.spare = { thread, timer: setTimeout(() => void this.takeSpare()?.end(), idleMs).unref() };
  }

  dispose(): void {
    for (const thread of [...this.lent, this.takeSpare()]) void thread?.end();
    this.lent.clear();
  }

  private takeSpare(): ScanThread | undefined {
    const { spare } = this;
    this.spare = undefined;
    clearTimeout(spare?.timer);
    return spare?.thread;
  }
}
