import { CommanderError } from 'commander';
import { toQueuescopeError, type QueuescopeError } from '../base/errors';
import { withFlags } from './flags';
import { status, UsageError } from './status';
import type { Terminal } from './terminal';

const ownFlags = ['atMost', 'config', 'connection', 'node', 'scope'];

function nextStepOf({ nextStep = '', suggests, hosts }: QueuescopeError): string {
  if (hosts) return `To give it, add ${hosts.map((host) => `--allow-host ${host}`).join(' ')}.`;
  if (suggests === 'signIn')
    return 'Set "password" in the connection file to ${env:NAME} with the right value, or leave it out and type it in a terminal.';
  return suggests === 'listJobs' ? 'queuescope list-jobs shows the ids.' : nextStep;
}

/** Says what went wrong, once, and gives the exit status. `keys` are the command's arguments. */
export function reportFailure(terminal: Terminal, cause: unknown, name: string, keys: readonly string[]): number {
  if (cause instanceof CommanderError) return cause.exitCode === 0 ? status.done : status.usage;
  if (terminal.isUnread) return status.done;
  const fail = (text: string) => terminal.tell(`queuescope: ${text}`.trim(), terminal.err.red);
  if (cause instanceof UsageError) {
    fail(cause.message);
    terminal.tell(`See queuescope ${name} --help.`);
    return status.usage;
  }
  const error = toQueuescopeError(cause);
  const flags = [...keys, ...ownFlags];
  const problem =
    error.kind === 'invalid-input' && /\bargument\b/.test(error.problem)
      ? withFlags(error.problem, flags)
      : error.problem;
  fail(`${problem} ${withFlags(nextStepOf(error), error.suggests === 'signIn' ? [] : flags)}`);
  return status.failed;
}
