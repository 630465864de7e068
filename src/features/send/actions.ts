import type { Action } from '../../engine/writes/action';
import type { ActionParts } from '../../engine/writes/actionParts';
import { editAndResendAction } from './editAndResend';
import { sendAction } from './send';

export function sendingActions(parts: ActionParts): Action[] {
  return [sendAction(parts.engine), editAndResendAction(parts)];
}
