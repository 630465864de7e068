import { placeOf } from '../../../model/connection/address';
import { addressesOf } from '../../../model/connection/merge';
import { discover } from './discover';
import type { ConfigFile } from './modules';
import type { ConnectionRegistry } from '../../../engine/connections/registry';
import type { Log } from '../../../engine/host';
import type { FoundBroker, FileLine } from '../../../model/connection/foundBroker';
import type { ConfigFiles } from './configFiles';
import type { WorkspaceFiles } from './workspaceFiles';

/** Finds the brokers that the workspace names. It reads files, and dials nothing. */
export class Discovery {
  private latest: { files: ConfigFile[]; found: FoundBroker[] } | undefined;

  constructor(
    private readonly configs: ConfigFiles,
    private readonly workspace: WorkspaceFiles,
    private readonly registry: ConnectionRegistry,
    private readonly log: Log,
  ) {}

  /** Those that no connection leads to yet. */
  async offers(): Promise<FoundBroker[]> {
    const files = await this.configs.all();
    if (this.latest?.files !== files) this.latest = { files, found: this.search(files) };
    const entries = this.registry.list().map(({ id }) => this.registry.connection(id).entry);
    const taken = new Set(entries.flatMap((entry) => addressesOf(entry, {})).map(placeOf));
    const isTaken = ({ places, kind, host, managementUrl }: FoundBroker) =>
      places.some((place) => taken.has(place)) ||
      // A broker that is known by its messaging port alone was added with the console on its host.
      entries.some(
        (entry) =>
          !managementUrl && kind && entry.kind === kind && placeOf(entry.managementUrl ?? '').startsWith(`${host}:`),
      );
    return this.latest.found.filter((found) => !isTaken(found));
  }

  /** "compose.yml:3". */
  where({ file, line }: FileLine): string {
    return `${this.workspace.label(file)}:${line + 1}`;
  }

  private search(files: ConfigFile[]): FoundBroker[] {
    const skipped = new Set<string>();
    const found = discover(files, (origin, why) =>
      skipped.add(`No broker is offered for ${this.where(origin)}. ${why}`),
    );
    for (const line of skipped) this.log.info(line);
    return found;
  }
}
