import { configurationGlob, kindOf } from './fileKinds';
import type { ConfigFile } from './modules';
import { Emitter } from '../../../base/emitter';
import { toQueuescopeError } from '../../../base/errors';
import { formatCount } from '../../../base/text';
import type { Log } from '../../../engine/host';
import type { WorkspaceFiles } from './workspaceFiles';

export const mostConfigFiles = 2000;

/** The workspace's configuration files, read when they are first asked for and again as they change. */
export class ConfigFiles {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly parsed = new Map<string, Promise<ConfigFile | undefined>>();
  private listed: Promise<string[]> | undefined;
  private whole: Promise<ConfigFile[]> | undefined;

  constructor(
    private readonly workspace: WorkspaceFiles,
    private readonly log: Log,
  ) {
    workspace.onDidChange(({ file, listed }) => {
      const touched = [...this.parsed.keys()].filter((each) => each === file || each.startsWith(`${file}/`));
      if (touched.length === 0 && !kindOf(file) && !file.endsWith('/')) return;
      for (const each of touched) this.parsed.delete(each);
      if (listed) this.listed = undefined;
      this.whole = undefined;
      this.changed.fire();
    });
  }

  /** The same list until a file changes. One that cannot be parsed is left out, with a line in the log. */
  all(): Promise<ConfigFile[]> {
    return (this.whole ??= this.readAll());
  }

  private async readAll(): Promise<ConfigFile[]> {
    const files: ConfigFile[] = [];
    for (const file of await (this.listed ??= this.list())) {
      const reading = this.parsed.get(file) ?? this.read(file);
      this.parsed.set(file, reading);
      const config = await reading;
      if (config) files.push(config);
    }
    return files;
  }

  private async list(): Promise<string[]> {
    // Most properties files are translations, which must not crowd the others out.
    const { files: all, complete } = await this.workspace.find(configurationGlob, 10 * mostConfigFiles);
    const isOther = (file: string) => Number(kindOf(file)?.kind === 'properties');
    const files = all.filter(kindOf).sort((a, b) => isOther(a) - isOther(b));
    if (!complete || files.length > mostConfigFiles)
      this.log.warn(`Only the first ${formatCount(mostConfigFiles)} configuration files are read.`);
    return files.slice(0, mostConfigFiles);
  }

  private async read(file: string): Promise<ConfigFile | undefined> {
    try {
      // The YAML and XML parsers would otherwise load at start-up.
      const { readConfigFile } = await import('./configFile');
      return readConfigFile(file, await this.workspace.read(file));
    } catch (error) {
      this.log.warn(`Skipped ${this.workspace.label(file)}. ${toQueuescopeError(error).message}`);
      return undefined;
    }
  }
}
