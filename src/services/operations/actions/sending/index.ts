import type { Foundation } from '../../../foundation';
import type { Action } from '../../action';
import { editAndResendAction } from './editAndResend';
import { sendAction } from './send';

export function sendingActions(foundation: Pick<Foundation, 'host' | 'reads'>): Action[] {
  return [sendAction(foundation), editAndResendAction(foundation)];
}
