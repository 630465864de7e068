import type { StatsReads } from './statsReads';
import type { ReadAccess } from './readAccess';
import type { MessageReads } from './messageReads';
import type { Snapshots } from './snapshots';

/** What the rest of the product may read. */
export interface Reads {
  profile: ReadAccess['profile'];
  stats: StatsReads;
  messages: MessageReads;
  snapshots: Snapshots;
}
