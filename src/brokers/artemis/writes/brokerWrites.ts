import type { BrokerWrites } from '../../../model/capabilities/writes';
import { ArtemisInventory } from '../inventory';
import type { ArtemisBrowsing } from '../messages/browsing';
import type { ArtemisNode } from '../node';
import { artemisAdministration } from './admin/administration';
import { artemisCarrying } from './messages/carrying';
import { artemisMessageWrites } from './messages/messageWrites';
import { ArtemisSending } from './sending/sending';

export function artemisWrites(node: ArtemisNode, browsing: ArtemisBrowsing): BrokerWrites {
  const sending = new ArtemisSending(node, browsing.ports);
  const messages = artemisMessageWrites(node, new ArtemisInventory(node), sending);
  return { administration: artemisAdministration(node), sending, messages, carrying: artemisCarrying(node, sending) };
}
