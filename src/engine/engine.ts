import type { ConnectionFiles } from './connections/connectionFiles';
import type { Connections } from './connections/sessions';
import type { Preferences } from './preferences';
import type { ConversionConsent } from './reads/conversionConsent';
import type { DamagedQueues } from './reads/damagedQueues';
import type { ReadSide } from './readSide';
import type { Writes } from './writes/compose';

/** A feature's long-lived part. `Engine.get` makes it on first use, and calls its `dispose` at the end. */
export type Service<T extends object> = (engine: Engine) => T;

/** What features are built on. It has no way to a broker but `readAccess` for reads and `writes` for writes. */
export interface Engine extends ReadSide {
  connectionFiles: ConnectionFiles;
  connections: Connections;
  harm: DamagedQueues;
  conversion: ConversionConsent;
  preferences: Preferences;
  writes: Writes;
  dispose(): void;
}
