import type { Foundation } from '../../foundation';
import type { JobStore } from '../../jobs/jobStore';
import type { CopyContents } from '../../safety/copyContents';
import type { SafetyCopies } from '../../safety/safetyCopies';
import type { Aftermath } from '../aftermath';

/** What a declaration may need beside the broker. */
export interface ActionParts {
  foundation: Foundation;
  copies: SafetyCopies;
  contents: CopyContents;
  store: JobStore;
  aftermath: Aftermath;
}
