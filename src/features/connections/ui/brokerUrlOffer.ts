import { brokerUrlKey } from '../../../model/connection/brokerUrlKey';
import type { Connection } from '../../../model/connection/merge';
import { invalid } from '../../../base/errors';
import type { ConnectionCheck } from '../../../engine/connections/connectionCheck';
import type { Engine } from '../../../engine/engine';
import { homeOf } from './editWizard';

export interface ConnectionOffer {
  label: string;
  /** Changes the connection. It does not dial. */
  accept(): Promise<void>;
}

export function requireAsTested(registry: Engine['registry'], tested: Connection): Connection {
  const { profile } = tested;
  const now = registry.connection(profile.id);
  if (JSON.stringify(now.nodes) !== JSON.stringify(tested.nodes)) {
    throw invalid(
      `The addresses of "${profile.name}" have changed since this test.`,
      'Run "Queuescope: Test Connection" again.',
    );
  }
  return now;
}

/** The button that adds the addresses which a test of the connection has suggested. */
export function brokerUrlOffer(
  { registry, connections, connectionFiles }: Engine,
  tested: Connection,
  checkResult: ConnectionCheck,
): ConnectionOffer | undefined {
  const edits = checkResult.nodes.flatMap(({ node, messaging: { suggestedBrokerUrl: url } }) => {
    const at = brokerUrlKey(tested, node);
    return url && at ? [{ ...at, url }] : [];
  });
  if (!edits[0]) return undefined;

  const { profile } = tested;
  const accept = async () => {
    const now = requireAsTested(registry, tested);
    // A saved password is bound to its addresses. The user has just chosen this one, on a host that has it already.
    await connections.keepingLogin(profile, async () => {
      for (const { source, key, url } of edits) {
        const { store, place } = await homeOf({ ...now, declared: { [source]: now.declared[source] } }, profile.name);
        await store.set(place, key, url);
      }
      await connectionFiles.load();
    });
  };
  return { label: edits.length === 1 ? `Use ${edits[0].url}` : 'Use These Addresses', accept };
}
