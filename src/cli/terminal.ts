/** All that the command line prints or asks goes through here, so that no text from a broker can steer the terminal. */
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import colours from 'picocolors';
import { cancelled } from '../base/errors';
import { clip, revealControls } from '../base/text';
import { status } from './status';

export type Palette = ReturnType<typeof colours.createColors>;

const paletteOf = ({ isTTY }: NodeJS.WriteStream) =>
  colours.createColors(isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb');

/** For one line, or a cell. */
export const safe = (text: string): string => revealControls(text);
export const safeLines = (text: string): string => text.split('\n').map(safe).join('\n');
/** In JSON a control character can only be inside a string, where its escape means the same. */
export const safeJson = (value: unknown, indent?: number): string => safeLines(JSON.stringify(value, null, indent));

/** Without a terminal, progress is a line now and then for a log. */
const progressMs = { terminal: 200, log: 10_000 };

export class Terminal {
  readonly out = paletteOf(process.stdout);
  readonly err = paletteOf(process.stderr);
  /** What the work is busy with. It shows on standard error once the work has taken a moment. */
  progress: (() => string | Promise<string>) | undefined;
  private readonly stop = new AbortController();
  /** Aborts at Ctrl-C, and when the reader of standard output has gone. A second Ctrl-C ends the process at once. */
  readonly signal = this.stop.signal;
  /** The reader of standard output has gone, as `head` does once it has enough. */
  isUnread = false;
  private isProgressShown = false;
  private isAsking = false;
  /** It also keeps the process alive while the engine waits on timers that do not. */
  private readonly ticker = setInterval(
    () => void this.drawProgress(),
    process.stderr.isTTY ? progressMs.terminal : progressMs.log,
  );

  constructor(private readonly isQuiet: boolean) {
    let signals = 0;
    const onSignal = () => (++signals > 1 ? process.exit(status.failed) : this.stop.abort());
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, onSignal);
    process.stderr.on('error', () => undefined);
    process.stdout.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EPIPE') this.isUnread = true;
      else this.warn(`Standard output cannot be written: ${error.message}`);
      this.stop.abort(error);
    });
  }

  get canAsk(): boolean {
    return process.stdin.isTTY === true && process.stderr.isTTY === true;
  }

  /** Standard output failed for another cause than a reader that left, such as a full disk. */
  get hasLostOutput(): boolean {
    return !this.isUnread && this.signal.aborted && 'syscall' in Object(this.signal.reason);
  }

  /** `text` has been made safe. It resolves once the reader has room for more. */
  print(text: string): Promise<void> {
    this.clearProgress();
    return new Promise((resolve) => process.stdout.write(`${text}\n`, () => resolve()));
  }

  tell(text: string, paint: (text: string) => string = String): void {
    this.clearProgress();
    process.stderr.write(`${paint(safeLines(text))}\n`);
  }

  warn(text: string): void {
    this.tell(text, this.err.yellow);
  }

  /** Rejects with `cancelled` at Ctrl-C or Ctrl-D. */
  async ask(question: string, { hidden = false } = {}): Promise<string> {
    this.clearProgress();
    this.isAsking = true;
    const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
    const lines = createInterface({ input: process.stdin, output: hidden ? nowhere : process.stderr, terminal: true });
    const left = new AbortController();
    lines.on('close', () => left.abort());
    if (hidden) process.stderr.write(`${safe(question)} `);
    try {
      return await lines.question(`${safe(question)} `, { signal: AbortSignal.any([left.signal, this.signal]) });
    } catch {
      this.stop.abort();
      throw cancelled();
    } finally {
      if (hidden) process.stderr.write('\n');
      lines.close();
      this.isAsking = false;
    }
  }

  close(): void {
    this.progress = undefined;
    clearInterval(this.ticker);
    this.clearProgress();
  }

  private async drawProgress(): Promise<void> {
    const { progress } = this;
    const text = this.isQuiet ? undefined : await progress?.();
    if (!text || this.isAsking || progress !== this.progress) return;
    const line = safe(this.signal.aborted ? `Stopping. ${text}` : text);
    if (!process.stderr.isTTY) return this.tell(line);
    process.stderr.write(`\r${this.err.dim(clip(line, (process.stderr.columns || 80) - 1))}\x1b[K`);
    this.isProgressShown = true;
  }

  private clearProgress(): void {
    if (this.isProgressShown) process.stderr.write('\r\x1b[K');
    this.isProgressShown = false;
  }
}
