import * as vscode from 'vscode';
import { mayBeProduction } from '../../../model/connection/lensChoice';
import type { ConnectionProfile } from '../../../model/connection/profile';
import { revealControls } from '../../../base/text';
import { noConnection } from '../../../workbench/commands/pickers';
import type { Workbench } from '../../../workbench/workbench';
import { pick, type Choice } from '../../../workbench/prompts/ask';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import type { LensConnection } from '../../../workbench/lensConnection';

function choicesOf(all: ConnectionProfile[], current: ConnectionProfile | undefined) {
  if (all.length === 0) throw noConnection();
  const choices = all
    .filter(({ policy }) => policy !== 'disabled')
    .map((profile): Choice<ConnectionProfile | undefined> => ({
      label: profile.name,
      icon: profile.id === current?.id ? 'check' : mayBeProduction(profile) ? 'shield' : 'server',
      description: [profile.environment, profile.location, profile.folder?.name].filter(Boolean).join(' · '),
      value: profile,
    }));
  return [...choices, { label: 'None', icon: 'circle-slash', description: 'Ask no broker', value: undefined }];
}

/** Names the connection that lenses show, while any is on screen, and lets the user choose another. */
export function registerLensStatus({ commands, engine }: Workbench, connection: LensConnection): vscode.Disposable {
  commands.add('chooseLensConnection', async (call) => {
    const named = call.quiet || (call.args.connection ?? call.args.connectionId) !== undefined;
    await connection.choose(
      named
        ? engine.registry.byId((await call.scope()).connection)
        : await pick(choicesOf(engine.registry.list(), connection.profile), {
            placeholder: 'Which connection should source and message files use?',
          }),
    );
  });

  commands.add(
    'refreshLenses',
    async (call) => void (await engine.reads.snapshots.read(await call.scope(), call.caller)),
  );

  const item = vscode.window.createStatusBarItem('queuescope.lensConnection', vscode.StatusBarAlignment.Right, 90);
  item.name = 'Queuescope Connection for Lenses';
  item.command = 'queuescope.chooseLensConnection';
  const draw = () => {
    if (!connection.onScreen || engine.registry.list().length === 0) return item.hide();
    const { profile } = connection;
    const { error } = connection.peek();
    const production = profile !== undefined && mayBeProduction(profile);
    const icon = error ? 'debug-disconnect' : production ? 'shield' : 'inbox';
    const name = profile ? [profile.name, production && profile.environment].filter(Boolean).join(' · ') : 'No broker';
    const purpose = profile ? `Lenses show ${name}, at ${profile.location}.` : 'Lenses show no connection.';
    item.text = `$(${icon}) ${withoutIcons(name)}`;
    item.tooltip = revealControls([purpose, error?.message, 'Click to choose.'].filter(Boolean).join('\n'), {
      keepLines: true,
    });
    item.accessibilityInformation = { label: `Queuescope: ${withoutIcons(purpose)}`, role: 'button' };
    item.backgroundColor = production ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  };
  return vscode.Disposable.from(item, connection.onDidChange(draw));
}
