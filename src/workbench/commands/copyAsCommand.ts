import * as vscode from 'vscode';
import { unsupported } from '../../base/errors';
import type { Command } from '../../engine/commands/command';
import { commandLine } from '../../engine/commands/commandLine';
import type { Engine } from '../../engine/engine';
import { keepRefs, refsIn } from '../../engine/reads/keptRefs';
import type { Scope } from '../../engine/reads/scope';
import { inform } from '../prompts/notify';

export const copyAsCommandLook = { label: 'Copy as Command', icon: 'terminal' };

/** Puts on the clipboard what does the same in a terminal. Of `args`, only the command's own are taken. */
export async function copyAsCommand(
  engine: Engine,
  { name, arguments: declared }: Pick<Command, 'name' | 'arguments'>,
  { connection, node, queueScope }: Scope,
  args: object,
): Promise<string> {
  const profile = engine.registry.byId(connection);
  if (profile.source === 'lab')
    throw unsupported('The lab is in no connection file, so the command line cannot reach it.');
  const own = Object.entries(args).filter(([key, value]) => key in declared && value !== '');
  const all = { connection: profile.name, node, scope: queueScope, ...Object.fromEntries(own) };
  const line = commandLine(name, all, /pwsh|powershell/i.test(vscode.env.shell) ? 'powershell' : 'posix');
  const refs = refsIn(all);
  await keepRefs(engine, refs);
  await vscode.env.clipboard.writeText(line);
  void inform(
    `The command is on the clipboard.${refs.length > 0 ? ' Its refs hold for an hour, on this machine.' : ''}`,
  );
  return line;
}
