import { brokerUrlKey } from '../../../model/connection/brokerUrlKey';
import { kindFacts } from '../../../model/connection/kinds';
import type { Connection } from '../../../model/connection/merge';
import type { ConnectionCheck } from '../../../engine/connections/connectionCheck';
import type { Engine } from '../../../engine/engine';
import { type ConnectionOffer, requireAsTested } from './brokerUrlOffer';
import { homeOf } from './editWizard';
import { askOptional } from './questions';

/** The button that adds the AMQP port which management names, with its login. The next test asks for the password. */
export function amqpUrlOffer(
  { registry, connections, connectionFiles }: Engine,
  tested: Connection,
  checkResult: ConnectionCheck,
): ConnectionOffer | undefined {
  const { profile } = tested;
  const { clientPort } = kindFacts[profile.kind];
  const edits = checkResult.nodes.flatMap(({ node, messaging: { suggestedAmqpUrl: url } }) => {
    const at = brokerUrlKey(tested, node);
    return url && at ? [{ source: at.source, key: at.key.with(-1, 'amqpUrl'), url }] : [];
  });
  if (!edits[0] || !clientPort) return undefined;

  const accept = async () => {
    const user = await askOptional(`Message Bodies on ${profile.name}`, clientPort.userPrompt, tested.entry.amqpUser);
    const now = requireAsTested(registry, tested);
    await connections.keepingLogin(profile, async () => {
      for (const { source, key, url } of edits) {
        const { store, place } = await homeOf({ ...now, declared: { [source]: now.declared[source] } }, profile.name);
        await store.set(place, ['amqpUser'], user);
        await store.set(place, key, url);
      }
      await connectionFiles.load();
    });
  };
  return { label: edits.length === 1 ? `Use ${edits[0].url}` : 'Use These Addresses', accept };
}
