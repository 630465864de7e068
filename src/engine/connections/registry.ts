import { readDeclarations } from '../../model/connection/declarations';
import type { BrokerKind } from '../../model/connection/endpoint';
import { type Connection, type Sources, mergeConnections } from '../../model/connection/merge';
import type { ConnectionProfile } from '../../model/connection/profile';
import { didYouMean, nearest } from '../../base/suggest';
import type { Variables } from '../../model/connection/variables';
import { Emitter } from '../../base/emitter';
import { invalid, notFound, QueuescopeError } from '../../base/errors';
import { listOf } from '../../base/text';
import { connectionFilePath } from '../../model/connection/filePath';

export interface LabEntry {
  name: string;
  managementUrl: string;
  amqpUrl: string;
  brokerUrl?: string;
  user: string;
  password: string;
  kind?: BrokerKind;
  /** An absolute path. */
  configFile?: string;
}

const qualifiedName = ({ folder, source, name }: ConnectionProfile) => `${folder?.name ?? source}/${name}`;

/** The connections that are declared now. */
export class ConnectionRegistry {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private sources: Sources = { personal: readDeclarations({}, 'personal'), shared: [], refreshSeconds: 0 };
  private lab: LabEntry | undefined;
  private connections: Connection[] = [];

  constructor(private readonly variables: Variables = {}) {}

  load(sources: Sources): void {
    this.sources = sources;
    this.merge();
  }

  setLab(lab: LabEntry | undefined): void {
    this.lab = lab;
    this.merge();
  }

  list(): ConnectionProfile[] {
    return this.connections.map(({ profile }) => profile);
  }

  /** Where several workspace folders use one name, "folder/name" picks one. */
  byName(name: string): ConnectionProfile {
    const all = this.list();
    const named = all.filter((profile) => profile.name === name);
    const matches = named.length > 0 ? named : all.filter((profile) => qualifiedName(profile) === name);
    if (matches.length > 1) {
      const choices = [...new Set(matches.map((profile) => `"${qualifiedName(profile)}"`))];
      throw invalid(
        `The name "${name}" is ambiguous: ${matches.length} connections have it.`,
        choices.length > 1 ? `Use one of ${listOf(choices)}.` : 'Rename one of them.',
      );
    }
    if (matches[0]) return matches[0];
    const names = all.map((profile) => profile.name);
    const known = names.length > 0 ? `The connections are ${listOf(names)}.` : `Add one to ${connectionFilePath}.`;
    throw new QueuescopeError('not-found', `There is no connection named "${name}".`, {
      nextStep: didYouMean(nearest(name, names)).trim() || known,
      suggests: names.length === 0 ? 'addConnection' : undefined,
    });
  }

  /** What `byName` takes for this connection. */
  nameOf(profile: ConnectionProfile): string {
    return this.list().filter(({ name }) => name === profile.name).length > 1 ? qualifiedName(profile) : profile.name;
  }

  byId(id: string): ConnectionProfile {
    return this.connection(id).profile;
  }

  /** With its entry as written, which may hold a password: for dialling and editing only. */
  connection(id: string): Connection {
    const connection = this.find(id);
    if (!connection) throw notFound('That connection has been removed or renamed.');
    return connection;
  }

  find(id: string): Connection | undefined {
    return this.connections.find(({ profile }) => profile.id === id);
  }

  private merge(): void {
    const merged = mergeConnections(this.sources, this.lab, this.variables);
    if (JSON.stringify(merged) === JSON.stringify(this.connections)) return;
    this.connections = merged;
    this.changed.fire();
  }
}
