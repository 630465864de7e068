import type { BrokerDriver } from '../model/capabilities/adapter';
import type { ApiCommand } from './commands/command';
import type { AuditTrail } from './audit/trail';
import type { ConnectionHost } from './connections/host';
import type { ConnectionRegistry } from './connections/registry';
import type { Sessions } from './connections/sessions';
import type { Diagnosis } from '../features/diagnosis/diagnosis';
import type { Log, StateStore } from './host';
import type { OperationsHost } from './writes/host';
import type { Reads } from './reads';
import type { ConversionConsent } from './reads/conversionConsent';
import type { ReadAccess } from './reads/readAccess';
import type { HarmLog } from './reads/harmLog';
import type { Refs } from './reads/refs';

/** What the product needs of the editor, or of a test. */
export interface ServiceHost extends Pick<OperationsHost, 'confirm' | 'ask'> {
  connections: ConnectionHost;
  /** A folder for files that only this user may read. */
  storage: string;
  /** The folder that holds the built bundles. */
  bundles: string;
  /** Who the audit trail says is acting. */
  actor: string;
  /** The setting `queuescope.KEY` as it is now. */
  settings(key: string): unknown;
  /** The paths of the workspace folders. */
  folders(): string[];
}

/** What every feature's services are built on. */
export interface Foundation {
  host: ServiceHost;
  registry: ConnectionRegistry;
  sessions: Sessions;
  readAccess: ReadAccess;
  refs: Refs;
  drivers: readonly BrokerDriver[];
  reads: Reads;
  diagnosis: Diagnosis;
  harm: HarmLog;
  conversion: ConversionConsent;
  audit: AuditTrail;
  state: StateStore;
  log: Log;
}

/** The services of one feature. */
export interface Feature {
  commands: ApiCommand[];
  dispose(): void;
}
