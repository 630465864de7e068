import { spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import path from 'node:path';
import { cancelled, QueuescopeError, tryTo, unsupported } from '../../base/errors';

const windows = process.platform === 'win32';

/** The full path of a program, looked for in the given folders and then on PATH. */
export function findProgram(name: string, firstIn: string[] = []): string | undefined {
  const folders = [...firstIn, ...(process.env.PATH ?? '').split(path.delimiter)].filter((f) => path.isAbsolute(f));
  const names = windows ? [`${name}.exe`, `${name}.cmd`] : [name];
  return folders
    .flatMap((folder) => names.map((file) => path.join(folder, file)))
    .find((file) => tryTo(() => statSync(file).isFile()));
}

interface RunOptions {
  cwd?: string;
  signal: AbortSignal;
  timeoutMs: number;
  onLine?: (line: string) => void;
}

/** Runs a program to its end. `output` is the tail of both its streams. */
export function runProgram(
  program: string,
  words: string[],
  { cwd, signal, timeoutMs, onLine }: RunOptions,
): Promise<{ ok: boolean; output: string }> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) return reject(cancelled());
    // Windows starts a `.cmd` file only through its shell, which needs every word quoted.
    const shell = program.endsWith('.cmd');
    const [file, args] = shell ? [[program, ...words].map((word) => `"${word}"`).join(' '), []] : [program, words];
    const child = spawn(file, args, { cwd, shell, windowsHide: true, stdio: ['ignore', 'pipe', 'pipe'] });
    const name = path.basename(program);
    let output = '';
    let failure: QueuescopeError | undefined;
    const end = (reason: QueuescopeError): void => {
      failure = reason;
      if (shell) spawn('taskkill', ['/T', '/F', '/PID', String(child.pid)]).on('error', () => child.kill());
      else child.kill('SIGKILL');
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const abort = (): void => end(cancelled());
    const timer = setTimeout(() => end(new QueuescopeError('timeout', `${name} did not finish in time.`)), timeoutMs);
    signal.addEventListener('abort', abort);
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output = (output + text).slice(-20_000);
        for (const line of text.split('\n')) onLine?.(line);
      });
    }
    child.on('error', (cause) => {
      failure ??= new QueuescopeError('unsupported', `${name} could not be started: ${cause.message}.`, { cause });
    });
    child.on('close', (code) => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      if (failure) reject(failure);
      else resolve({ ok: code === 0, output });
    });
  });
}

function homeFolder(variable: string): string[] {
  const home = process.env[variable];
  return home ? [path.join(home, 'bin')] : [];
}

export async function findJava(signal: AbortSignal): Promise<string> {
  const nextStep = 'Install Java 17 or newer (Eclipse Temurin, for one), and put it on PATH or set JAVA_HOME.';
  const java = findProgram('java', homeFolder('JAVA_HOME'));
  // macOS has a `java` even where no Java is installed; it prints no version.
  const { output } = java ? await runProgram(java, ['-version'], { signal, timeoutMs: 60_000 }) : { output: '' };
  const version = /version "(?:1\.)?(\d+)/.exec(output)?.[1];
  if (!java || !version) throw unsupported('The lab needs Java, and none was found.', nextStep);
  if (Number(version) < 17) {
    throw unsupported(`The lab needs Java 17, and ${java} is Java ${version}.`, nextStep);
  }
  return java;
}

export function findMaven(): string {
  const maven = findProgram('mvn', homeFolder('MAVEN_HOME'));
  if (maven) return maven;
  throw unsupported(
    'The lab downloads its broker with Maven, and none was found.',
    'Install Apache Maven, and put mvn on PATH or set MAVEN_HOME.',
  );
}
