import type { BrokerDriver } from '../model/capabilities/adapter';
import type { AuditTrail } from './audit/trail';
import type { Api } from './commands/api';
import type { ConnectionFiles } from './connections/connectionFiles';
import type { Connections } from './connections/sessions';
import type { ConnectionRegistry } from './connections/registry';
import type { Host } from './host';
import type { Preferences } from './preferences';
import type { Reads } from './reads';
import type { ConversionConsent } from './reads/conversionConsent';
import type { DamagedQueues } from './reads/damagedQueues';
import type { ReadAccess } from './reads/readAccess';
import type { Refs } from './reads/refs';
import type { Writes } from './writes/compose';

/** A feature's long-lived part. `Engine.get` makes it on first use, and calls its `dispose` at the end. */
export type Service<T extends object> = (engine: Engine) => T;

/** What features are built on. It has no way to a broker but `readAccess` for reads and `writes` for writes. */
export interface Engine {
  host: Host;
  drivers: readonly BrokerDriver[];
  registry: ConnectionRegistry;
  connectionFiles: ConnectionFiles;
  connections: Connections;
  readAccess: ReadAccess;
  reads: Reads;
  refs: Refs;
  harm: DamagedQueues;
  conversion: ConversionConsent;
  audit: AuditTrail;
  preferences: Preferences;
  writes: Writes;
  api: Api;
  get<T extends object>(service: Service<T>): T;
  dispose(): void;
}
