import type { BrokerWrites } from '../../../core/capabilities/writes';
import type { Reader } from '../messages/guardedBrowse';
import { classicAdministration } from './administration';
import { ClassicMessageWrites } from './messageWrites';
import { ClassicSending } from './sending';

export function classicWrites({ node, pool }: Reader): BrokerWrites {
  const sending = new ClassicSending(node, pool);
  return { sending, messages: new ClassicMessageWrites(node, sending), administration: classicAdministration(node) };
}
