import {
  writesSingleMessages,
  type MessageWriteKind,
  type MessageWrites,
} from '../../model/capabilities/messageWrites';
import { unsupported } from '../../base/errors';
import type { Action, ActionContext } from '../../engine/writes/action';

export function messageWrites(context: ActionContext): MessageWrites {
  if (context.writes.messages) return context.writes.messages;
  throw unsupported(`${context.session.identity.product} cannot change messages.`);
}

export function singleMessages(context: ActionContext) {
  const [writes, browsing] = [context.writes.messages, context.reads.browsing];
  if (writesSingleMessages(writes) && browsing) return { writes, browsing };
  throw unsupported(`${context.session.identity.product} cannot act on single messages.`);
}

/** Spread the result into an action's declaration. */
export function needing(kind: MessageWriteKind): Pick<Action, 'offered' | 'unavailableReason' | 'onMessages'> {
  return {
    onMessages: true,
    offered: ({ messages }) => messages?.kinds.includes(kind) ?? false,
    async unavailableReason(context, queue) {
      // The broker neither copies nor moves what goes to another connection.
      if (context.other && kind === 'copy') return null;
      return messageWrites(context).unavailableReason(context.other ? 'remove' : kind, queue, context.signal);
    },
  };
}
