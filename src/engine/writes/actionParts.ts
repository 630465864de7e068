import type { Engine } from '../engine';
import type { JobStore } from '../jobs/jobStore';
import type { CopyContents } from '../copies/copyContents';
import type { SafetyCopies } from '../copies/safetyCopies';
import type { Aftermath } from './aftermath';

/** What a declaration may need beside the broker. */
export interface ActionParts {
  engine: Pick<Engine, 'host' | 'reads'>;
  copies: SafetyCopies;
  contents: CopyContents;
  store: JobStore;
  aftermath: Aftermath;
}
