import type { BrokerDriver } from '../model/capabilities/adapter';
import type { AuditTrail } from './audit/trail';
import type { ConnectionRegistry } from './connections/registry';
import type { Renames } from './connections/renames';
import type { Host } from './host';
import type { Reads } from './reads';
import type { ReadAccess } from './reads/readAccess';
import type { Refs } from './reads/refs';
import type { SchemaCatalogue } from './schemas/catalogue';

/** The part of the engine that writes are built on. */
export interface ReadSide {
  host: Host;
  drivers: readonly BrokerDriver[];
  registry: ConnectionRegistry;
  renames: Renames;
  readAccess: ReadAccess;
  reads: Reads;
  refs: Refs;
  audit: AuditTrail;
  schemas: SchemaCatalogue;
  /** Makes a feature's `Service` on first use. That is given the whole engine, whose type is built on this one. */
  get<T extends object>(service: (engine: never) => T): T;
}
