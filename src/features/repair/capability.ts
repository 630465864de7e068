import type { Browsing } from '../../model/capabilities/browsing';
import {
  writesSingleMessages,
  type MessageWriteKind,
  type MessageWrites,
  type SingleMessageWrites,
} from '../../model/capabilities/messageWrites';
import { type QueuescopeError, unsupported } from '../../base/errors';
import type { Action, ActionContext } from '../../engine/writes/action';

function lacking({ session }: ActionContext, what: string): QueuescopeError {
  return unsupported(`${session.identity.product} cannot ${what}.`);
}

export function messageWrites(context: ActionContext): MessageWrites {
  if (context.writes.messages) return context.writes.messages;
  throw lacking(context, 'change messages');
}

export function singleMessages(context: ActionContext): {
  writes: MessageWrites & SingleMessageWrites;
  browsing: Browsing;
} {
  const [writes, browsing] = [context.writes.messages, context.reads.browsing];
  if (writesSingleMessages(writes) && browsing) return { writes, browsing };
  throw lacking(context, 'act on single messages');
}

/** Spread the result into an action's declaration. */
export function needing(kind: MessageWriteKind): Pick<Action, 'offered' | 'unavailableReason' | 'onMessages'> {
  return {
    onMessages: true,
    offered: ({ messages }) => messages?.kinds.includes(kind) ?? false,
    unavailableReason: (context, queue) => messageWrites(context).unavailableReason(kind, queue, context.signal),
  };
}
