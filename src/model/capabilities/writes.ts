import type { Administration, Replaying } from './administration';
import type { Carrying } from './carrying';
import type { Fetching } from './fetching';
import type { MessageWrites } from './messageWrites';
import type { Sending } from './sending';

/** Only the write pipeline holds this. What a kind of broker lacks is absent. */
export interface BrokerWrites {
  messages?: MessageWrites;
  administration?: Administration;
  replaying?: Replaying;
  sending?: Sending;
  carrying?: Carrying;
  fetching?: Fetching;
}
