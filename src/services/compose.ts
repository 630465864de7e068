import { join } from 'node:path';
import type { BrokerDriver } from '../core/capabilities/adapter';
import { Api } from './api/api';
import { readCommands } from './api/readCommands';
import { AuditTrail } from './audit/trail';
import { composeConnections, type Connections } from './connections/compose';
import { diagnosisCommands } from './diagnosis/commands';
import { Diagnosis } from './diagnosis/diagnosis';
import { composeForecast } from './forecast/compose';
import type { Foundation, ServiceHost } from './foundation';
import { composeOperations } from './operations/compose';
import { Preferences } from './preferences';
import type { Reads } from './reads';
import { ConversionConsent } from './reads/conversionConsent';
import { FigureReads } from './reads/figureReads';
import { Gate } from './reads/gate';
import { HarmLog } from './reads/harmLog';
import { MessageReads } from './reads/messageReads';
import { Refs } from './reads/refs';
import { Snapshots } from './reads/snapshots';
import { composeSearch } from './search/compose';
import { composeTail } from './tail/compose';
import { watchCommands } from './watches/commands';
import { Watches } from './watches/watches';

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

  const gate = new Gate(registry, sessions, audit, log);
  const refs = new Refs();
  const figures = new FigureReads(gate);
  const snapshots = new Snapshots(figures, registry);
  const messages = new MessageReads(gate, refs, conversion);
  const reads: Reads = { profile: (scope) => gate.profile(scope), figures, messages, snapshots };
  const diagnosis = new Diagnosis(reads);
  const foundation: Foundation = {
    host,
    registry,
    sessions,
    gate,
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
