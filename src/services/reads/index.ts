import type { FigureReads } from './figureReads';
import type { Gate } from './gate';
import type { MessageReads } from './messageReads';
import type { Snapshots } from './snapshots';

/** What the rest of the product may read. */
export interface Reads {
  profile: Gate['profile'];
  figures: FigureReads;
  messages: MessageReads;
  snapshots: Snapshots;
}
