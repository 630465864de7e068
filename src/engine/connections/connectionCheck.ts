import type { ServedPort } from '../../model/capabilities/adapter';
import { type MessagingFacts, kindFacts } from '../../model/connection/kinds';
import { type ErrorKind, type QueuescopeError, cancelled, settle } from '../../base/errors';
import { listOf } from '../../base/text';
import type { BrokerSession, NodeState } from './session';

export interface SideCheck {
  /** `absent` for a side that the connection has no address for, or that a backup keeps closed. */
  status: 'ok' | 'failed' | 'absent';
  message: string;
  kind?: ErrorKind;
  /** The names that `broker` may take, where the connection has to choose. */
  brokers?: string[];
}

export interface MessagingCheck extends SideCheck {
  /** The ports that took the login, with the protocols that each serves. */
  ports?: ServedPort[];
  /** What cannot be done with those ports alone, and the key that would fix that. */
  missing?: string;
  /** The address that the broker names for itself. It has not been dialled. */
  suggestedBrokerUrl?: string;
  suggestedAmqpUrl?: string;
}

export interface NodeCheck {
  node: string | null;
  management: SideCheck;
  messaging: MessagingCheck;
}

export interface ConnectionCheck {
  connection: string;
  ok: boolean;
  nodes: NodeCheck[];
}

function failed({ kind, message, brokers }: QueuescopeError): SideCheck {
  if (kind === 'cancelled') throw cancelled();
  return { status: 'failed', kind, message, ...(brokers && { brokers }) };
}

function missingFrom(ports: ServedPort[], facts: MessagingFacts): string | undefined {
  const served = ports.flatMap(({ protocols }) => protocols);
  if (served.length === 0 && facts.enough) return 'Add "brokerUrl" or "amqpUrl" to read whole messages.';
  if (!served.includes(facts.protocol)) return facts.withoutProtocol;
  return served.includes('AMQP') ? undefined : facts.withoutAmqp;
}

async function checkMessaging(
  { adapter, endpoint, identity }: BrokerSession,
  signal: AbortSignal,
): Promise<MessagingCheck> {
  const ports = await adapter.checkMessaging?.(signal);
  const { messaging: facts, clientPort } = kindFacts[endpoint.kind];
  if (!ports || !(facts ?? clientPort)) return { status: 'absent', message: `not used with ${identity.product}.` };
  const missing = facts ? missingFrom(ports, facts) : ports.length === 0 ? clientPort?.without : undefined;
  // A role that may not read the connector list still has a working connection.
  const suggestion = endpoint.brokerUrl ? undefined : await adapter.suggestBrokerUrl?.(signal).catch(() => null);
  const amqpUrl = endpoint.amqpUrl ? undefined : await adapter.suggestAmqpUrl?.(signal).catch(() => null);
  if (signal.aborted) throw cancelled();
  const serving = ports.map(({ place, protocols }) => `${place} serves ${listOf(protocols)}.`);
  return {
    status: ports.length > 0 ? 'ok' : 'absent',
    message: [ports.length > 0 ? 'logged in.' : 'not set up.', ...serving, missing ?? []].flat().join(' '),
    ports,
    ...(missing && { missing }),
    ...(suggestion && { suggestedBrokerUrl: suggestion }),
    ...(amqpUrl && { suggestedAmqpUrl: amqpUrl }),
  };
}

/** Runs work on a named node, or on the only one. */
type UseNode = (
  node: string | undefined,
  work: (session: BrokerSession) => Promise<MessagingCheck>,
) => Promise<MessagingCheck>;

async function checkNode(state: NodeState, use: UseNode, signal: AbortSignal): Promise<NodeCheck> {
  const { name: node, identity, error, location } = state;
  const untried: SideCheck = { status: 'absent', message: 'not tried.' };
  if (!identity) return { node, management: failed(error ?? cancelled()), messaging: untried };
  const backup = identity.role === 'backup';
  const management: SideCheck = {
    status: 'ok',
    message: `${identity.product} ${identity.version} at ${location}${backup ? ', a backup' : ''}.`,
  };
  if (backup) return { node, management, messaging: untried };

  const outcome = await settle(use(node ?? undefined, (session) => checkMessaging(session, signal)));
  return { node, management, messaging: outcome.ok ? outcome.value : failed(outcome.error) };
}

/** Tries management and messaging on every node, and reports each on its own. */
export async function checkConnection(
  connection: string,
  states: NodeState[],
  use: UseNode,
  signal: AbortSignal,
): Promise<ConnectionCheck> {
  const nodes: NodeCheck[] = [];
  for (const state of states) nodes.push(await checkNode(state, use, signal));
  const ok = nodes.every(
    ({ management, messaging }) => management.status !== 'failed' && messaging.status !== 'failed',
  );
  return { connection, ok, nodes };
}
