import type { BrokerWrites } from '../../../core/capabilities/writes';
import type { ArtemisBrowsing } from '../messages/browsing';
import type { ArtemisNode } from '../node';
import { artemisAdministration } from './admin/administration';
import { ArtemisSending } from './sending/sending';

export function artemisWrites(node: ArtemisNode, browsing: ArtemisBrowsing): BrokerWrites {
  const sending = new ArtemisSending(node, browsing.pool);
  return { administration: artemisAdministration(node), sending };
}
