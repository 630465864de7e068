import type { Badge } from './cells';

/** Something that holds queues, or other such places: a cluster, a store. */
export interface QueueContainer {
  /** What `Queue.place` holds. */
  id: string;
  kind: string;
  name: string;
  icon: string;
  summary?: string;
  /** One whose tone is `error` also heads the broker's page, with its hint. */
  marks: Badge[];
  /** The tab of the broker's page that tells more. */
  tab: string;
  children: QueueContainer[];
}

/** What is badly wrong in these places, or in those within them. */
export function troubleIn(places: readonly QueueContainer[]): Badge[] {
  return places.flatMap(({ marks, children }) => [
    ...marks.filter(({ tone }) => tone === 'error'),
    ...troubleIn(children),
  ]);
}
