import type { ConnectionProfile } from '../../core/connection/profile';
import { type ErrorKind, type QueuescopeError, cancelled, settle } from '../../core/errors';
import type { Caller } from '../host';
import type { NodeState, Sessions } from './sessions';

export interface SideCheck {
  /** `absent` for a side that the connection has no address for, or that a backup keeps closed. */
  status: 'ok' | 'failed' | 'absent';
  message: string;
  kind?: ErrorKind;
}

export interface NodeCheck {
  node: string | null;
  management: SideCheck;
  messaging: SideCheck;
}

export interface Checkup {
  connection: string;
  ok: boolean;
  nodes: NodeCheck[];
}

function failed({ kind, message }: QueuescopeError): SideCheck {
  if (kind === 'cancelled') throw cancelled();
  return { status: 'failed', kind, message };
}

async function checkNode(
  sessions: Sessions,
  profile: ConnectionProfile,
  state: NodeState,
  caller: Caller,
): Promise<NodeCheck> {
  const { name: node, identity, error, location } = state;
  const untried: SideCheck = { status: 'absent', message: 'not tried.' };
  if (!identity) return { node, management: failed(error ?? cancelled()), messaging: untried };
  const backup = identity.role === 'backup';
  const management: SideCheck = {
    status: 'ok',
    message: `${identity.product} ${identity.version} at ${location}${backup ? ', a backup' : ''}.`,
  };
  if (backup) return { node, management, messaging: untried };

  const outcome = await settle(
    sessions.use(profile, node ?? undefined, caller, async ({ adapter }) => adapter.checkMessaging?.(caller.signal)),
  );
  if (!outcome.ok) return { node, management, messaging: failed(outcome.error) };
  const absence =
    outcome.value === undefined
      ? `not used with ${identity.product}.`
      : 'not set up. Add "amqpUrl" to read whole message bodies.';
  const messaging: SideCheck = outcome.value?.length
    ? { status: 'ok', message: 'logged in.' }
    : { status: 'absent', message: absence };
  return { node, management, messaging };
}

/** Tries management and messaging on every node, and reports each on its own. */
export async function checkConnection(
  sessions: Sessions,
  profile: ConnectionProfile,
  caller: Caller,
): Promise<Checkup> {
  const nodes: NodeCheck[] = [];
  for (const state of await sessions.nodes(profile, caller, { afresh: true }))
    nodes.push(await checkNode(sessions, profile, state, caller));
  const ok = nodes.every(
    ({ management, messaging }) => management.status !== 'failed' && messaging.status !== 'failed',
  );
  return { connection: profile.name, ok, nodes };
}
