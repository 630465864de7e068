import { placeOf } from '../../../model/connection/address';
import { addressesOf } from '../../../model/connection/merge';
import { discover } from './discover';
import { Emitter } from '../../../base/emitter';
import { Project } from '../usages/project';
import { SourceFiles } from '../usages/sourceFiles';
import type { Skip } from './mention';
import type { ConnectionRegistry } from '../../../engine/connections/registry';
import type { Log } from '../../../engine/host';
import type { FoundBroker, FileLine } from '../../../model/connection/foundBroker';
import type { ConfigFiles } from './configFiles';
import type { WorkspaceFiles } from './workspaceFiles';

/** Finds the brokers that the workspace names. It reads files, and dials nothing. */
export class Discovery {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly project: Project;
  private latest: Promise<FoundBroker[]> | undefined;
  private readonly logged = new Set<string>();

  constructor(
    private readonly configs: ConfigFiles,
    private readonly workspace: WorkspaceFiles,
    private readonly registry: ConnectionRegistry,
    private readonly log: Log,
    private readonly sources = new SourceFiles(workspace),
  ) {
    this.project = new Project(sources, configs);
    for (const files of [configs, sources])
      files.onDidChange(() => {
        this.latest = undefined;
        this.changed.fire();
      });
  }

  /** Those that no connection leads to yet. */
  async offers(): Promise<FoundBroker[]> {
    const all = await (this.latest ??= this.search());
    const entries = this.registry.list().map(({ id }) => this.registry.connection(id).entry);
    const taken = new Set(entries.flatMap((entry) => addressesOf(entry, {})).map(placeOf));
    const isTaken = ({ places, kind, host, managementUrl }: FoundBroker) =>
      places.some((place) => taken.has(place)) ||
      // A broker that is known by its messaging port alone was added with the console on its host.
      entries.some(
        (entry) =>
          !managementUrl && kind && entry.kind === kind && placeOf(entry.managementUrl ?? '').startsWith(`${host}:`),
      );
    return all.filter((found) => !isTaken(found));
  }

  /** "compose.yml:3". */
  where({ file, line }: FileLine): string {
    return `${this.workspace.label(file)}:${line + 1}`;
  }

  private async search(): Promise<FoundBroker[]> {
    const skip: Skip = (origin, why) => {
      const line = `No broker is offered for ${this.where(origin)}. ${why}`;
      if (!this.logged.has(line)) this.log.info(line);
      this.logged.add(line);
    };
    // The YAML parser would otherwise load with the product.
    const { sourceMentions } = await import('./sourceMentions');
    return discover(await this.configs.all(), await sourceMentions(this.sources, this.project, skip), skip);
  }
}
