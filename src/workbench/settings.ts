import * as vscode from 'vscode';
import type * as z from 'zod';
import { readSetting } from '../engine/settings';
import { manifest } from './manifest';

type Settings = { [Key in keyof typeof manifest.settings]: z.output<(typeof manifest.settings)[Key]> };

export const settingValue = (key: string): unknown => vscode.workspace.getConfiguration('queuescope').get(key);

export function setting<Key extends keyof Settings>(key: Key) {
  return readSetting(manifest.settings, key, settingValue);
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
