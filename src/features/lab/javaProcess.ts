import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { QueuescopeError, cancelled } from '../../base/errors';
import { readUntil } from '../../base/waiting';

/** Starts sooner and takes less memory, at some cost in top speed. */
export const smallJvm = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Xss512k'];

/** The watchdog's input closes when its parent ends, however that happens. */
const watchdogScript = `process.stdin.resume().on('close', () => {
  const [pid, folder] = process.argv.slice(1);
  try { process.kill(Number(pid), 'SIGKILL'); } catch {}
  if (folder) setTimeout(() => require('fs').rmSync(folder, { recursive: true, force: true, maxRetries: 20 }), 500);
});`;

/** Ends a process (or, by a negative id, a group) and removes its folder if this process ends first. */
export function endWithThisProcess(child: ChildProcess, folder = '', pid = child.pid): void {
  if (pid === undefined) return;
  const watchdog = spawn(process.execPath, ['-e', watchdogScript, '--', String(pid), folder], {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '' },
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watchdog.on('error', () => undefined).unref();
  child.once('exit', () => watchdog.kill('SIGKILL'));
}

/** A JVM that works in a scratch folder, logs to a file there, and never outlives this process or keeps it alive. */
export class JavaProcess {
  readonly logFile: string;
  readonly pid: number | undefined;
  readonly exited: Promise<void>;
  private readonly child: ChildProcess;
  private ended = false;

  constructor(
    java: string,
    args: string[],
    private readonly folder: string,
  ) {
    this.logFile = path.join(folder, 'broker.log');
    const log = openSync(this.logFile, 'w');
    this.child = spawn(java, args, { cwd: folder, windowsHide: true, stdio: ['ignore', log, log] });
    this.pid = this.child.pid;
    closeSync(log);
    const exit = new Promise((resolve) => this.child.once('exit', resolve).on('error', resolve));
    this.exited = exit.then(() => void (this.ended = true));
    endWithThisProcess(this.child, folder);
    this.child.unref();
  }

  /** Ends the process if the line does not come. */
  async waitForLog(ready: RegExp, signal: AbortSignal, timeoutMs = 240_000): Promise<void> {
    const fatalIn = (log: string) => /AMQ22(4097|4000).*(\n.*)?|Exception in thread "main".*/.exec(log)?.[0];
    const isOver = (log: string) => fatalIn(log) !== undefined || this.ended || signal.aborted;
    const log = await readUntil(
      () => readFile(this.logFile, 'utf8'),
      (log) => isOver(log) || ready.test(log),
      { withinMs: timeoutMs, everyMs: 100 },
    );
    if (!isOver(log) && ready.test(log)) return;
    const problem = isOver(log) ? 'The broker could not start' : 'The broker did not start in time';
    await this.end('SIGKILL');
    if (signal.aborted) throw cancelled();
    throw new QueuescopeError('broker', `${problem}: ${fatalIn(log) ?? log.trim().slice(-600)}`);
  }

  /** A process that ignores SIGTERM for 20 seconds is killed. */
  async end(how: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    const timer = setTimeout(() => this.child.kill('SIGKILL'), 20_000);
    this.child.kill(how);
    await this.exited;
    clearTimeout(timer);
  }

  /** Kills the process and removes its folder. */
  async discard(): Promise<void> {
    await this.end('SIGKILL');
    await rm(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }
}
