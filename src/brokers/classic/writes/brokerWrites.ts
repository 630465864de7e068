import type { BrokerWrites } from '../../../model/capabilities/writes';
import type { ClassicBrowsing } from '../messages/browsing';
import { classicAdministration } from './administration';
import { classicCarrying } from './carrying';
import { ClassicMessageWrites } from './messageWrites';
import { ClassicSending } from './sending';

export function classicWrites(browsing: ClassicBrowsing): BrokerWrites {
  const sending = new ClassicSending(browsing);
  return {
    sending,
    carrying: classicCarrying(browsing),
    messages: new ClassicMessageWrites(browsing, sending),
    administration: classicAdministration(browsing.node),
  };
}
