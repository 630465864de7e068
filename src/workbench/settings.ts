import * as vscode from 'vscode';
import * as z from 'zod';

const schemas = {
  timeZone: z.enum(['local', 'utc']).catch('local'),
  autoRefresh: z.boolean().catch(true),
  showInternal: z.boolean().catch(false),
  sortBy: z.enum(['name', 'depth']).catch('name'),
};

type Settings = { [Key in keyof typeof schemas]: z.infer<(typeof schemas)[Key]> };

export function setting<Key extends keyof Settings>(key: Key): Settings[Key] {
  return schemas[key].parse(vscode.workspace.getConfiguration('queuescope').get(key)) as Settings[Key];
}

/** Writes where the value in force was set, so that the change shows. */
export async function changeSetting<Key extends keyof Settings>(key: Key, value: Settings[Key]): Promise<void> {
  const configuration = vscode.workspace.getConfiguration('queuescope');
  await configuration.update(key, value, configuration.inspect(key)?.workspaceValue === undefined);
}

export function onSettingsChange(listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('queuescope') && listener());
}

/** The pause between automatic refreshes of a connection, with 0 for none. */
export function refreshIntervalMs(profile: { refreshSeconds: number } | undefined): number {
  return setting('autoRefresh') ? (profile?.refreshSeconds ?? 0) * 1000 : 0;
}
