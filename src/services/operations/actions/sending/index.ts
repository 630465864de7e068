import type { Action } from '../../action';
import type { ActionParts } from '../parts';
import { editAndResendAction } from './editAndResend';
import { sendAction } from './send';

export function sendingActions(parts: ActionParts): Action[] {
  return [sendAction(parts.foundation), editAndResendAction(parts)];
}
