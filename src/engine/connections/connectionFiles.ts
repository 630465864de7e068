import { join } from 'node:path';
import pLimit from 'p-limit';
import { readFile } from '../../base/patientFiles';
import { Emitter } from '../../base/emitter';
import { hasCode } from '../../base/storage';
import { readConnectionFile, unreadableFile, type ConnectionFile } from '../../model/connection/connectionFile';
import { readDeclarations, type Declarations } from '../../model/connection/declarations';
import type { Folder } from '../../model/connection/merge';
import type { Host } from '../host';
import { connectionSettings, readSetting } from '../settings';
import { connectionFilePath } from '../../model/connection/filePath';
import type { ConnectionRegistry } from './registry';

/** What was read, with its mistakes. A folder that has no connection file is not among `shared`. */
export interface Loaded {
  personal: Declarations;
  shared: { folder: Folder; declarations: ConnectionFile }[];
}

async function readFolder(folder: Folder, file = join(folder.path, connectionFilePath)): Promise<Loaded['shared']> {
  try {
    return [{ folder, declarations: readConnectionFile(await readFile(file)) }];
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ENOTDIR') ? [] : [{ folder, declarations: unreadableFile(error) }];
  }
}

/** Fills the registry from the folders' connection files and the user's settings. It watches neither. */
export class ConnectionFiles {
  private readonly didLoad = new Emitter<Loaded>();
  readonly onDidLoad = this.didLoad.event;
  /** What the last load found. */
  loaded: Loaded | undefined;
  private readonly serially = pLimit(1);

  constructor(
    private readonly host: Host,
    private readonly registry: ConnectionRegistry,
  ) {}

  /** Loads run in turn, so that a slow read cannot overwrite a later one. */
  load(): Promise<Loaded> {
    return this.serially(() => this.read());
  }

  private async read(): Promise<Loaded> {
    const { host } = this;
    const shared = (
      await Promise.all(host.trustedFolders().map((folder) => readFolder(folder, host.connectionFile)))
    ).flat();
    const own = ['connections', 'environments', 'masking'].map((key) => [key, host.userSetting(key)]);
    const personal = readDeclarations(Object.fromEntries(own), 'personal');
    const refreshSeconds = readSetting(connectionSettings, 'autoRefreshSeconds', (key) => host.settings(key));
    this.registry.load({ personal, shared, refreshSeconds });
    this.loaded = { personal, shared };
    this.didLoad.fire(this.loaded);
    return this.loaded;
  }
}
