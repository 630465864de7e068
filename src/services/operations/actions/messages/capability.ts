import type { Browsing } from '../../../../core/capabilities/browsing';
import {
  writesSingleMessages,
  type MessageWriteKind,
  type MessageWrites,
  type SingleMessageWrites,
} from '../../../../core/capabilities/messageWrites';
import { QueuescopeError } from '../../../../core/errors';
import type { Action, ActionContext } from '../../action';

function lacking({ session }: ActionContext, what: string): QueuescopeError {
  return new QueuescopeError('unsupported', `${session.identity.product} cannot ${what}.`);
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

/** Spread it into a declaration. */
export function needing(kind: MessageWriteKind): Pick<Action, 'offered' | 'obstacle' | 'onMessages'> {
  return {
    onMessages: true,
    offered: ({ messages }) => messages?.kinds.includes(kind) ?? false,
    obstacle: (context, queue) => messageWrites(context).obstacle(kind, queue, context.signal),
  };
}
