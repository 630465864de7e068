import type { Administration } from './administration';
import type { MessageWrites } from './messageWrites';
import type { Replaying } from './replaying';
import type { Sending } from './sending';

/** Only the write pipeline holds this. What a kind of broker lacks is absent. */
export interface BrokerWrites {
  messages?: MessageWrites;
  administration?: Administration;
  replaying?: Replaying;
  sending?: Sending;
}
