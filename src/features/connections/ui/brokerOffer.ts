import type { Connection } from '../../../model/connection/merge';
import type { ConnectionCheck } from '../../../engine/connections/connectionCheck';
import type { Engine } from '../../../engine/engine';
import { pick } from '../../../workbench/prompts/ask';
import type { ConnectionOffer } from './urlOffers';
import { homeOf } from './editWizard';

/** The button that sets `broker`, where a test of the connection has found an agent that serves several. */
export function brokerOffer(
  { registry, connectionFiles }: Engine,
  { profile }: Connection,
  { nodes }: ConnectionCheck,
): ConnectionOffer | undefined {
  const brokers = nodes.length === 1 ? nodes[0]?.management.brokers : undefined;
  if (!brokers) return undefined;
  const accept = async () => {
    const choices = brokers.map((name) => ({ label: name, icon: 'server', value: name }));
    const broker = await pick(choices, { title: profile.name, placeholder: 'Which broker do you want to connect to?' });
    const { store, place } = await homeOf(registry.connection(profile.id), profile.name);
    await store.set(place, ['broker'], broker);
    await connectionFiles.load();
  };
  return { label: 'Choose Broker', accept };
}
