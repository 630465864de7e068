/** Runs one of the engine's commands, and prints its result. */
import { notFound, toQueuescopeError } from '../base/errors';
import { formatCount, listOf, plural } from '../base/text';
import { argumentNames, parseArguments, type Command } from '../engine/commands/command';
import { keepRefs, recallRefs, refsIn } from '../engine/reads/keptRefs';
import { connectionFilePath } from '../model/connection/filePath';
import { withFlags, type Arguments } from './flags';
import { isReport, resultText } from './resultText';
import type { Session } from './session';
import { withFile } from './standardFiles';
import { status, UsageError } from './status';
import { safeJson } from './terminal';

/** The connection may be left out where there is only one. */
export function placeOf({ engine, flags, workspace }: Session, { local }: Pick<Command, 'local'> = {}): Arguments {
  const { connection, node, scope } = flags;
  if (local) return { connection, node, scope };
  const names = engine.registry.list().map(({ name }) => name);
  if (names.length === 0 && !workspace.connectionFile)
    throw notFound(`There is no ${connectionFilePath} in ${workspace.folder} or above it.`, 'Name one with "config".');
  if (names.length === 0) throw notFound(`${workspace.connectionFile} has no connection that can be used.`);
  if (connection === undefined && names.length > 1)
    throw new UsageError(`The flag --connection is missing. The connections are ${listOf(names, 20)}.`);
  return { connection: connection ?? names[0], node, scope };
}

export function checkUsage(command: Command, args: Arguments): void {
  try {
    parseArguments(command, args);
  } catch (error) {
    const problem = toQueuescopeError(error).message.slice(command.name.length + 2);
    throw new UsageError(withFlags(problem, argumentNames(command)));
  }
}

/** Prints a result, and gives the exit status for it. A job's status counts only where this command `ran` it. */
export async function finish(session: Session, command: Command, result: unknown, ran = false): Promise<number> {
  const { engine, terminal, flags } = session;
  terminal.progress = undefined;
  if (typeof result !== 'object' || result === null) return (terminal.tell('Nothing was done.'), status.failed);
  await keepRefs(engine, refsIn(result));
  const lines = flags.json ? [safeJson(result, 2)] : resultText(command, result, terminal.out);
  if (lines.length > 0) await terminal.print(lines.join('\n'));
  else terminal.tell('There are none.');
  if (!isReport(result)) return statusOfRead(session, result);
  if (!ran || result.status === 'completed' || result.status === 'scheduled') return status.done;
  return result.status === 'failed' ? status.failed : status.partial;
}

function statusOfRead(
  { terminal }: Session,
  result: { complete?: unknown; reason?: string; discarded?: unknown },
): number {
  if (result.discarded === false) return status.failed;
  if (result.complete !== false) return status.done;
  terminal.warn(`This answer is partial. ${result.reason ?? ''}`.trim());
  return status.partial;
}

export async function runCommand(session: Session, command: Command, given: Arguments): Promise<number> {
  const { engine, terminal, flags } = session;
  const args = { ...given, ...placeOf(session, command), quiet: flags.yes || flags.quiet };
  await recallRefs(engine, refsIn(args));

  let ran = false;
  terminal.progress = () => 'Asking the broker';
  engine.writes.jobs.onDidStart(({ job: { id } }) => {
    ran = true;
    terminal.progress = async () => {
      const job = await engine.writes.jobs.get(id);
      return `${job.title}: ${job.activity ?? `${formatCount((job.planned ?? 0) - job.pending)} of ${formatCount(job.planned)}`}`;
    };
  });
  const onProgress = (read: number, total: number | null) => {
    terminal.progress = () =>
      total ? `Read ${formatCount(read)} of ${plural(total, 'message')}` : `Read ${plural(read, 'message')}`;
  };
  const run = (more: Arguments) =>
    engine.api.run(command.name, { ...args, ...more }, { ...session.caller, onProgress });

  const { file } = given;
  const isInput = 'dryRun' in command.arguments;
  const result = await (typeof file === 'string'
    ? withFile(session, { name: file, isInput }, (path) => run({ file: path }))
    : run({}));
  if (file !== '-' || isInput || !result) return finish(session, command, result, ran);
  const { written } = result as { written: number };
  if (!flags.quiet && !terminal.isUnread) terminal.tell(`Wrote ${plural(written, 'message')}.`);
  return statusOfRead(session, result);
}
