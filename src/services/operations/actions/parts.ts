import type { Foundation } from '../../foundation';
import type { JobStore } from '../../jobs/jobStore';
import type { SafetyCopies } from '../../safety/safetyCopies';

/** What a declaration may need beside the broker. */
export interface ActionParts {
  foundation: Foundation;
  copies: SafetyCopies;
  store: JobStore;
}
