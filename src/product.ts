import { join } from 'node:path';
import type { BrokerDriver } from './model/capabilities/adapter';
import { Api } from './engine/commands/api';
import { readCommands } from './features/browse/commands';
import { AuditTrail } from './engine/audit/trail';
import { composeConnections, type Connections } from './engine/connections/compose';
import { diagnosisCommands } from './features/diagnosis/commands';
import { Diagnosis } from './features/diagnosis/diagnosis';
import { composeForecast } from './features/inactive/compose';
import type { Foundation, ServiceHost } from './engine/engine';
import { composeOperations } from './engine/writes/compose';
import { Preferences } from './engine/preferences';
import type { Reads } from './engine/reads';
import { ConversionConsent } from './engine/reads/conversionConsent';
import { StatsReads } from './engine/reads/statsReads';
import { ReadAccess } from './engine/reads/readAccess';
import { HarmLog } from './engine/reads/harmLog';
import { MessageReads } from './engine/reads/messageReads';
import { Refs } from './engine/reads/refs';
import { Snapshots } from './engine/reads/snapshots';
import { composeSearch } from './features/search/compose';
import { composeTail } from './features/tail/compose';
import { watchCommands } from './features/watches/commands';
import { Watches } from './features/watches/watches';

/** The whole product but its screens. It has no way round the gate for reads or the road for writes. */
export interface Services extends Pick<Foundation, 'registry' | 'reads' | 'diagnosis' | 'audit' | 'harm' | 'state'> {
  connections: Connections;
  preferences: Preferences;
  watches: Watches;
  writes: ReturnType<typeof composeOperations>;
  search: ReturnType<typeof composeSearch>;
  forecast: ReturnType<typeof composeForecast>;
  tail: ReturnType<typeof composeTail>;
  api: Api;
  dispose(): void;
}

export function composeServices(host: ServiceHost, drivers: BrokerDriver[]): Services {
  const { state, log } = host.connections;
  const harm = new HarmLog(state);
  const conversion = new ConversionConsent(state, (confirmation) => host.confirm(confirmation));
  const connections = composeConnections(host.connections, drivers, (connection) => ({
    reasonFor: (broker, queue) => harm.reasonFor(broker, queue),
    record: (broker, queue, reason) => harm.record(broker, queue, reason),
    mayConvert: (broker) => conversion.isGiven(connection, broker),
  }));
  const { registry, sessions } = connections;
  const audit = new AuditTrail(join(host.storage, 'audit'), host.actor);

  const readAccess = new ReadAccess(registry, sessions, audit, log);
  const refs = new Refs();
  const stats = new StatsReads(readAccess);
  const snapshots = new Snapshots(stats, registry);
  const messages = new MessageReads(readAccess, refs, conversion);
  const reads: Reads = { profile: (scope) => readAccess.profile(scope), stats, messages, snapshots };
  const diagnosis = new Diagnosis(reads);
  const foundation: Foundation = {
    host,
    registry,
    sessions,
    readAccess,
    refs,
    drivers,
    reads,
    diagnosis,
    harm,
    conversion,
    audit,
    state,
    log,
  };

  const writes = composeOperations(foundation);
  const features = {
    writes,
    search: composeSearch(foundation),
    forecast: composeForecast(foundation, writes),
    tail: composeTail(foundation, writes),
  };
  const watches = new Watches(foundation);
  const api = new Api(registry, [
    ...readCommands(reads, audit),
    ...diagnosisCommands(diagnosis),
    ...watchCommands(watches, reads),
    ...Object.values(features).flatMap(({ commands }) => commands),
  ]);

  return {
    ...features,
    connections,
    registry,
    reads,
    diagnosis,
    audit,
    harm,
    state,
    preferences: new Preferences(state),
    watches,
    api,
    dispose: () => {
      for (const part of [...Object.values(features), watches, snapshots, sessions]) part.dispose();
    },
  };
}
