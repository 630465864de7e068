import { join } from 'node:path';
import type { BrokerDriver } from '../core/capabilities/adapter';
import { Api } from './api/api';
import { readCommands } from './api/readCommands';
import { AuditTrail } from './audit/trail';
import { composeConnections, type ConnectionHost, type Connections } from './connections/compose';
import type { ConnectionRegistry } from './connections/registry';
import { Diagnosis } from './diagnosis/diagnosis';
import { Preferences } from './preferences';
import type { Reads } from './reads';
import { FigureReads } from './reads/figureReads';
import { Gate } from './reads/gate';
import { HarmLog } from './reads/harmLog';
import { MessageReads } from './reads/messageReads';
import { Refs } from './reads/refs';
import { Snapshots } from './reads/snapshots';

/** What the product needs of the editor, or of a test. */
export interface ServiceHost {
  connections: ConnectionHost;
  /** A folder for files that only this user may read. */
  storage: string;
  /** Who the audit trail says is acting. */
  actor: string;
}

/** The whole product but its screens. */
export interface Services {
  connections: Connections;
  registry: ConnectionRegistry;
  reads: Reads;
  diagnosis: Diagnosis;
  audit: AuditTrail;
  harm: HarmLog;
  preferences: Preferences;
  api: Api;
  dispose(): void;
}

export function composeServices(host: ServiceHost, drivers: BrokerDriver[]): Services {
  const { state, log } = host.connections;
  const harm = new HarmLog(state);
  const connections = composeConnections(host.connections, drivers, harm);
  const { registry, sessions } = connections;
  const audit = new AuditTrail(join(host.storage, 'audit'), host.actor);

  const gate = new Gate(registry, sessions, audit, log);
  const refs = new Refs();
  const figures = new FigureReads(gate);
  const snapshots = new Snapshots(figures, registry);
  const reads: Reads = { profile: (scope) => gate.profile(scope), figures, messages: new MessageReads(gate, refs), snapshots };
  const diagnosis = new Diagnosis(reads);

  const api = new Api(registry, [...readCommands(reads, audit)]);

  return {
    connections,
    registry,
    reads,
    diagnosis,
    audit,
    harm,
    preferences: new Preferences(state),
    api,
    dispose: () => {
      snapshots.dispose();
      sessions.dispose();
    },
  };
}
