import type { Administration } from './administration';
import type { MessageWrites } from './messageWrites';
import type { Sending } from './sending';

/** Only `services/operations` holds this. What a kind of broker lacks is absent. */
export interface BrokerWrites {
  messages?: MessageWrites;
  administration?: Administration;
  sending?: Sending;
}
