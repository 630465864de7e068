/** The buttons that add the addresses which a test of the connection has suggested. */
import { type BrokerUrlKey, brokerUrlKey } from '../../../model/connection/brokerUrlKey';
import { kindFacts } from '../../../model/connection/kinds';
import type { Connection } from '../../../model/connection/merge';
import { invalid } from '../../../base/errors';
import type { ConnectionCheck } from '../../../engine/connections/connectionCheck';
import type { Engine } from '../../../engine/engine';
import { homeOf } from './editWizard';
import { askOptional } from './questions';

export interface ConnectionOffer {
  label: string;
  /** Changes the connection. It does not dial. */
  accept(): Promise<void>;
}

type UrlEdit = BrokerUrlKey & { url: string };

function editsOf(tested: Connection, { nodes }: ConnectionCheck, name: 'brokerUrl' | 'amqpUrl'): UrlEdit[] {
  return nodes.flatMap(({ node, messaging }) => {
    const url = name === 'brokerUrl' ? messaging.suggestedBrokerUrl : messaging.suggestedAmqpUrl;
    const at = brokerUrlKey(tested, node);
    return url && at ? [{ source: at.source, key: at.key.with(-1, name), url }] : [];
  });
}

function offerOf(edits: UrlEdit[], accept: () => Promise<void>): ConnectionOffer | undefined {
  return edits[0] && { label: edits.length === 1 ? `Use ${edits[0].url}` : 'Use These Addresses', accept };
}

async function save(
  { registry, connections, connectionFiles }: Engine,
  { profile, nodes }: Connection,
  edits: UrlEdit[],
  login?: { amqpUser: string | undefined },
): Promise<void> {
  const now = registry.connection(profile.id);
  if (JSON.stringify(now.nodes) !== JSON.stringify(nodes)) {
    throw invalid(
      `The addresses of "${profile.name}" have changed since this test.`,
      'Run "Queuescope: Test Connection" again.',
    );
  }
  // A saved password is bound to its addresses. The user has just chosen this one, on a host that has it already.
  await connections.keepingLogin(profile, async () => {
    for (const { source, key, url } of edits) {
      const { store, place } = await homeOf({ ...now, declared: { [source]: now.declared[source] } }, profile.name);
      if (login) await store.set(place, ['amqpUser'], login.amqpUser);
      await store.set(place, key, url);
    }
    await connectionFiles.load();
  });
}

export function brokerUrlOffer(
  engine: Engine,
  tested: Connection,
  checkResult: ConnectionCheck,
): ConnectionOffer | undefined {
  const edits = editsOf(tested, checkResult, 'brokerUrl');
  return offerOf(edits, () => save(engine, tested, edits));
}

/** Adds the AMQP port that management names, with its login. The next test asks for the password. */
export function amqpUrlOffer(
  engine: Engine,
  tested: Connection,
  checkResult: ConnectionCheck,
): ConnectionOffer | undefined {
  const { profile, entry } = tested;
  const { clientPort } = kindFacts[profile.kind];
  if (!clientPort) return undefined;
  const edits = editsOf(tested, checkResult, 'amqpUrl');
  return offerOf(edits, async () => {
    const amqpUser = await askOptional(`Message Bodies on ${profile.name}`, clientPort.userPrompt, entry.amqpUser);
    await save(engine, tested, edits, { amqpUser });
  });
}
