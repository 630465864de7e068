import { Worker } from 'node:worker_threads';
import { cancelled, QueuescopeError, toQueuescopeError } from '../../base/errors';
import { fromFailure, type Reply, type ThreadRequest, type ScanApi } from './threadProtocol';

/** A thread that has run a scan is kept this long, since its code is then compiled for speed. */
const idleMs = 2 * 60 * 1000;
const goodbyeMs = 3000;

/** The host's end of one scan thread. */
export class ScanThread {
  private readonly worker: Worker;
  private readonly waiting = new Map<number, (reply: Reply | QueuescopeError) => void>();
  private lastId = 0;
  private failure: QueuescopeError | null = null;

  constructor(file: string) {
    this.worker = new Worker(file, { execArgv: [] });
    this.worker.on('message', (reply: Reply) => this.waiting.get(reply.id)?.(reply));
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
  call<Method extends keyof ScanApi>(
    signal: AbortSignal,
    method: Method,
    ...args: Parameters<ScanApi[Method]>
  ): Promise<Awaited<ReturnType<ScanApi[Method]>>> {
    return new Promise((resolve, reject) => {
      const abort = () => void this.end();
      if (signal.aborted) abort();
      if (this.failure) return reject(this.failure);
      const id = ++this.lastId;
      this.worker.postMessage({ id, method, args } satisfies ThreadRequest);
      this.waiting.set(id, (reply) => {
        signal.removeEventListener('abort', abort);
        this.waiting.delete(id);
        if (this.waiting.size === 0) this.worker.unref();
        if (reply instanceof QueuescopeError) reject(reply);
        else if (reply.failure) reject(fromFailure(reply.failure));
        else resolve(reply.value as Awaited<ReturnType<ScanApi[Method]>>);
      });
      signal.addEventListener('abort', abort);
      this.worker.ref();
    });
  }

  async end(reason = cancelled()): Promise<void> {
    this.failure ??= reason;
    for (const answer of [...this.waiting.values()]) answer(this.failure);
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
    const hungUp = await thread.call(AbortSignal.timeout(goodbyeMs), 'hangUp').then(
      () => true,
      () => false,
    );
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
