import type { Action } from '../action';
import { adminActions } from './admin';
import type { ActionParts } from './parts';

/** Every write that the product has. */
export function allActions(parts: ActionParts): Action[] {
  void parts;
  return [...adminActions];
}
