import type { Disposable } from 'vscode';
import type { Workbench } from '../../../workbench/workbench';
import { sharedBodyTabs } from './bodyTabs';
import { followSchemas } from './schemaFiles';

/** The read-only tabs that show whole bodies, their commands, and the Problems of schemas. */
export function register(workbench: Workbench): Disposable {
  workbench.get(sharedBodyTabs);
  return followSchemas(workbench.engine.schemas);
}
