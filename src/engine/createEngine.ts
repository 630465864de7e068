import { join } from 'node:path';
import type { BrokerDriver } from '../model/capabilities/adapter';
import { AuditTrail } from './audit/trail';
import { actionCommand } from './commands/actionCommand';
import { Api, type EngineWithApi } from './commands/api';
import { ConnectionFiles } from './connections/connectionFiles';
import { ConnectionRegistry } from './connections/registry';
import { Renames } from './connections/renames';
import { ScopedSessions } from './connections/scopedSessions';
import { Sessions } from './connections/sessions';
import type { Service } from './engine';
import type { Host } from './host';
import type { Manifest } from './manifest';
import { Preferences } from './preferences';
import { browseVerdictsIn } from './reads/browseVerdicts';
import { ConversionConsent } from './reads/conversionConsent';
import { DamagedQueues } from './reads/damagedQueues';
import { MessageReads } from './reads/messageReads';
import { ReadAccess } from './reads/readAccess';
import { Refs } from './reads/refs';
import { Snapshots } from './reads/snapshots';
import { StatsReads } from './reads/statsReads';
import { SchemaCatalogue } from './schemas/catalogue';
import { composeWrites } from './writes/compose';

export function createEngine(host: Host, drivers: BrokerDriver[], manifests: readonly Manifest[]): EngineWithApi {
  const harm = new DamagedQueues(host.state);
  const conversion = new ConversionConsent(host.state, (confirmation) => host.confirm(confirmation));
  const registry = new ConnectionRegistry(host.variables);
  const renames = new Renames(registry, host);
  const sessions = new Sessions(registry, host, drivers, (connection) => ({
    reasonFor: (broker, queue) => harm.reasonFor(broker, queue),
    record: (broker, queue, reason) => harm.record(broker, queue, reason),
    ...browseVerdictsIn(host.state),
    mayConvert: (broker) => conversion.isGiven(connection, broker),
  }));
  const scoped = new ScopedSessions(registry, sessions);
  const audit = new AuditTrail(join(host.storage, 'audit'), host.actor);

  const schemas = new SchemaCatalogue(host);
  const readAccess = new ReadAccess(registry, scoped, audit, host.log);
  const refs = new Refs();
  const stats = new StatsReads(readAccess);
  const reads = {
    profile: readAccess.profile.bind(readAccess),
    stats,
    messages: new MessageReads(readAccess, refs, conversion, schemas),
    snapshots: new Snapshots(stats, registry, sessions.health),
  };
  const services = new Map<Service<object>, { dispose?(): void }>();
  const get = <T extends object>(given: (engine: never) => T): T => {
    const service = given as Service<T>;
    if (!services.has(service)) services.set(service, service(engine));
    return services.get(service) as T;
  };
  const shared = { host, drivers, registry, renames, readAccess, reads, refs, audit, schemas, get };
  const actions = manifests.flatMap((each) => each.actions ?? []);
  const writes = composeWrites(shared, scoped, actions);

  const preferences = new Preferences(host.state);
  renames.onDidRename((rename) => {
    for (const part of [preferences, conversion, refs]) part.followRename(rename);
  });

  const engine: EngineWithApi = {
    ...shared,
    connectionFiles: new ConnectionFiles(host, registry),
    connections: sessions,
    harm,
    conversion,
    writes,
    preferences,
    api: new Api(() => engine, [...manifests.flatMap(({ commands = [] }) => commands), ...actions.map(actionCommand)]),
    dispose() {
      for (const part of [writes, ...services.values(), reads.snapshots, sessions]) part.dispose?.();
    },
  };
  if (!host.isBrief) for (const service of manifests.flatMap(({ start = [] }) => start)) engine.get(service);
  return engine;
}
