/** Starts the engine for one run of the command line. */
import path from 'node:path';
import { fileState, splitState } from '../base/fileState';
import { commandLineFolder } from '../base/sharedFolder';
import type { StateStore } from '../base/storedState';
import type { EngineWithApi } from '../engine/commands/api';
import { createEngine } from '../engine/createEngine';
import type { Caller, Host } from '../engine/host';
import type { Manifest } from '../engine/manifest';
import { proxyOf, systemUser } from '../engine/machine';
import { connectionSettings, readSetting } from '../engine/settings';
import type { BrokerDriver } from '../model/capabilities/adapter';
import { questions } from './questions';
import type { Terminal } from './terminal';
import { findWorkspace, readSettings, type Workspace } from './workspace';

export interface Product {
  drivers: BrokerDriver[];
  manifests: readonly Manifest[];
  version: string;
  /** The folder of the built files. */
  bundles: string;
}

/** The flags that every command takes. */
export interface CommonFlags {
  connection?: string;
  node?: string;
  scope?: string;
  quiet?: boolean;
  json?: boolean;
  yes?: boolean;
  atMost?: number;
  config?: string;
  allowHost?: string[];
}

export interface Session {
  engine: EngineWithApi;
  terminal: Terminal;
  flags: CommonFlags;
  caller: Caller;
  workspace: Workspace;
  /** Lets commands read and write files in this folder too. */
  allowFolder: (folder: string) => void;
}

export interface SessionKind {
  /** It runs scheduled jobs and watches. */
  isWorker?: boolean;
  /** Its watches are its own, and are not stored. */
  hasOwnWatches?: boolean;
}

function inMemory(): StateStore {
  const values = new Map<string, unknown>();
  return { get: (key) => values.get(key), update: (key, value) => Promise.resolve(void values.set(key, value)) };
}

/** A password lasts as long as the process. */
function noSavedSecrets(): Host['secrets'] {
  const secrets = new Map<string, string>();
  return {
    get: (key) => Promise.resolve(secrets.get(key)),
    store: (key, value) => Promise.resolve(void secrets.set(key, value)),
    delete: (key) => Promise.resolve(void secrets.delete(key)),
  };
}

export async function startSession(
  product: Product,
  terminal: Terminal,
  flags: CommonFlags,
  { isWorker, hasOwnWatches }: SessionKind = {},
): Promise<Session> {
  const workspace = findWorkspace(flags.config);
  const { folder, connectionFile } = workspace;
  const shared = commandLineFolder();
  const { storage } = shared;
  const [user, own] = await Promise.all([
    readSettings(shared.settings),
    readSettings(connectionFile && path.join(folder, '.vscode/settings.json')),
  ]);
  const settings = (key: string) => own[`queuescope.${key}`] ?? user[`queuescope.${key}`];
  const folders = [folder];
  const [stored, memory] = [fileState(storage), inMemory()];
  if (hasOwnWatches) await memory.update('watches', { version: 1, watches: [] });

  const host: Host = {
    log: { info: () => undefined, warn: (line) => terminal.warn(line) },
    state: splitState(hasOwnWatches ? ['watches'] : [], memory, stored),
    secrets: noSavedSecrets(),
    variables: process.env,
    storage,
    bundles: product.bundles,
    actor: systemUser(),
    settings,
    userSetting: (key) => user[`queuescope.${key}`],
    trustedFolders: () => [{ name: path.basename(folder), path: folder }],
    folders: () => folders,
    network: () => ({
      timeoutMs: readSetting(connectionSettings, 'timeoutSeconds', settings) * 1000,
      proxy: proxyOf({
        proxy: user['http.proxy'],
        proxySupport: user['http.proxySupport'],
        noProxy: user['http.noProxy'],
      }),
    }),
    ...questions(terminal, flags.yes === true),
    connectionFile,
    allowedHosts: flags.allowHost,
    isBrief: !isWorker,
    writeTerms: isWorker ? undefined : { mostMessages: flags.atMost, confirmedInAdvance: flags.yes === true },
  };
  const engine = createEngine(host, product.drivers, product.manifests);
  const { shared: files, personal } = await engine.connectionFiles.load();
  for (const { message, start, severity } of files.flatMap(({ declarations }) => declarations.problems))
    if (severity === 'error') terminal.warn(`${connectionFile}:${start.line + 1}: ${message}`);
  for (const { message } of personal.mistakes) terminal.warn(`${shared.settings}: ${message}`);
  const caller = { signal: terminal.signal, interactive: terminal.canAsk && !flags.quiet };
  return { engine, terminal, flags, caller, workspace, allowFolder: (another) => void folders.push(another) };
}
