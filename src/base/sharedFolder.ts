/** How the editor and the command line come to use one folder for jobs, safety copies, the audit trail and watches. */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export interface SharedFolder {
  storage: string;
  /** The file of the editor's user settings. */
  settings?: string;
}

const home = () => resolve(process.env.QUEUESCOPE_HOME || join(homedir(), '.queuescope'));
const pointerFile = () => join(home(), 'editor.json');
/** For a machine on which no editor has run. */
const terminalStorage = () => join(home(), 'storage');
/** Every job is audited. */
const isInUse = (storage: string) => [join(storage, 'audit'), stateFile(storage, 'watches')].some(existsSync);
const settingsBeside = (storage: string) => join(storage, '../../settings.json');

/** `undefined` for a file that is missing or damaged. */
export function readJsonNow(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}

/** The keys of the editor's state that are kept in files, since the command line needs them too. */
export const sharedKeys: readonly string[] = ['watches', 'browseHarm'];

export const stateFile = (storage: string, key: string) => join(storage, 'state', `${encodeURIComponent(key)}.json`);

function pointer(): SharedFolder | undefined {
  const { version, storage, settings } = (readJsonNow(pointerFile()) ?? {}) as Record<string, unknown>;
  return version === 1 && typeof storage === 'string' && typeof settings === 'string'
    ? { storage, settings }
    : undefined;
}

/** An editor keeps to its `own` folder, unless the command line had begun one before it. */
export function editorStorage(own: string): string {
  return isInUse(own) || !isInUse(terminalStorage()) ? own : terminalStorage();
}

/** Tells the command line where this editor keeps things. The editor that started last is the one that it follows. */
export function announceEditor(own: string): void {
  const shared = { storage: editorStorage(own), settings: settingsBeside(own) };
  if (JSON.stringify(pointer()) === JSON.stringify(shared)) return;
  const draft = `${pointerFile()}.${process.pid}`;
  try {
    mkdirSync(home(), { recursive: true, mode: 0o700 });
    writeFileSync(draft, JSON.stringify({ version: 1, ...shared }), { mode: 0o600 });
    renameSync(draft, pointerFile());
  } catch {
    // With a home that cannot be written, the command line has no folder there either.
  }
}

/** Where VS Code keeps the storage of a release that did not announce it. */
function usualStorages(): string[] {
  const { APPDATA, XDG_CONFIG_HOME = join(homedir(), '.config') } = process.env;
  const data = process.platform === 'darwin' ? join(homedir(), 'Library/Application Support') : APPDATA;
  const editors = [join(data ?? XDG_CONFIG_HOME, 'Code'), join(homedir(), '.vscode-server/data')];
  return editors.map((folder) => join(folder, 'User/globalStorage/queuescope.queuescope'));
}

export function commandLineFolder(): SharedFolder {
  const announced = pointer();
  const usual = process.env.QUEUESCOPE_HOME ? undefined : usualStorages().find(isInUse);
  const editor =
    announced && existsSync(dirname(announced.storage))
      ? announced
      : usual && { storage: usual, settings: settingsBeside(usual) };
  return { storage: terminalStorage(), ...(editor || {}) };
}
