import type { ApiCommand } from './commands/command';
import type { Engine, Service } from './engine';
import type { Action } from './writes/action';
import type { ActionParts } from './writes/actionParts';

/** What a feature adds to the engine. */
export interface Manifest {
  commands?(engine: Engine): ApiCommand[];
  actions?(parts: ActionParts): Action[];
  /** Services that follow events, and so must exist before anything asks for them. */
  start?: Service<object>[];
}
