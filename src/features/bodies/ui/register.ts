import type { Workbench } from '../../../workbench/workbench';
import { sharedBodyTabs } from './bodyTabs';

/** The read-only tabs that show whole bodies, and their commands. */
export function register(workbench: Workbench): void {
  workbench.get(sharedBodyTabs);
}
