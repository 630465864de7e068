import type { Address, Consumer, Queue } from '../../model/topology';
import type { Button, Block } from '../../model/panel/view';
import type { MessagePlace } from '../../engine/reads/refs';
import type { ShownMessage, ShownRow } from '../../engine/reads/shown';
import type { Remedy } from '../../engine/writes/remedy';

/** The places where a page lets other features add actions. Those named `…Rows` are run with row keys. */
export type Slot =
  | { at: 'broker'; tab: string }
  | { at: 'queue'; queue: Queue }
  | { at: 'address'; address: Address }
  | { at: 'settings'; address: string }
  /** Every message at one place in a queue that a selector matches, or all of them. `rows` are the ones on screen. */
  | { at: 'matching'; queue: Queue; place: MessagePlace; selector: string | undefined; rows: ShownRow[] }
  | { at: 'message'; queue: string; place: MessagePlace; row: ShownRow; whole: ShownMessage | undefined }
  /** The messages of one group of a triage, by its id. Where the broker recorded no origin, a property may name it. */
  | { at: 'failure'; queue: Queue; failure: string; count: number; hasOrigin: boolean; originProperty?: string }
  | { at: 'groups'; queue: Queue; count: number }
  | { at: 'remedy'; remedy: Remedy; node: string | null }
  /** Keyed by ref. `queue` is the queue's name, and `unread` says why its messages cannot be read whole. */
  | { at: 'messageRows'; queue: string; place: MessagePlace; rows: ShownRow[]; unread?: string | null }
  /** Keyed by `queueId`. With `withTopics`, each row also stands for the topic that it subscribes to. */
  | { at: 'queueRows'; queues: readonly Queue[]; withTopics?: boolean }
  /** Keyed by name. */
  | { at: 'addressRows' | 'divertRows' }
  /** Keyed by id. */
  | { at: 'consumerRows'; consumers: Consumer[] }
  /** Keyed by group id. */
  | { at: 'groupRows'; queue: Queue }
  /** Keyed as the adapter's listing has it. */
  | { at: 'listingRows'; listing: string };

export interface TabOf {
  id: string;
  label: string;
  count?: number | null;
  /** Its table is read apart from `count`, and gives the count while it is shown, so that the two agree. */
  countsRows?: boolean;
  draw(): Promise<Block[]>;
}

export interface Offered {
  actions: Button[];
  /** Shown in the place of actions that are not allowed here at all. */
  refusal?: string;
  /** Shown at the top of a broker's, queue's or address's page. */
  banners?: Block[];
  /** At `queue`: tabs that come before the page's own. */
  tabs?: TabOf[];
  /** At `messageRows`: by ref, what a job of this window did to a message that has left the queue: "moved". */
  fates?: Pick<ReadonlyMap<string, string>, 'get' | 'has'>;
}
