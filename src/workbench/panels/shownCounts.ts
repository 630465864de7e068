import type { Subscription } from '../../base/emitter';
import type { Queue } from '../../model/topology';
import type { Route } from '../../model/view/cells';
import type { Engine } from '../../engine/engine';
import { lateCounts } from '../../engine/reads/lateCounts';
import type { Snapshot } from '../../engine/reads/snapshots';
import { refreshIntervalMs } from '../settings';
import type { Drawing } from './page';

/** For a page with a list of queues: the counts that the broker left out of it come in while the list shows. */
export class ShownCounts {
  /** Whether the last drawing had the list. */
  isShown = false;
  private hasNews = false;

  follow(engine: Engine, route: Route, redraw: () => void): Subscription {
    return engine.get(lateCounts).onDidChange(({ connection }) => {
      if (connection !== route.connection || !this.isShown) return;
      this.hasNews = true;
      redraw();
    });
  }

  /** Starts a drawing. One that is only for new counts lists the queues no more often than a poll would. */
  snapshot(page: Drawing): Promise<Snapshot> {
    const isForCounts = this.hasNews && page.cause === 'change';
    this.hasNews = false;
    if (!isForCounts) return page.snapshot();
    return page.engine.reads.snapshots.read(page.scope, page.caller, refreshIntervalMs(page.profile) || Infinity);
  }

  /** Asks for more of the counts of `shown`, in that order, and gives `snapshot` with those that have come. */
  fill({ engine, scope, cause }: Drawing, snapshot: Snapshot, shown: readonly Queue[]): Snapshot {
    const counts = engine.get(lateCounts);
    this.isShown = true;
    if (cause === 'refresh') counts.renew(scope);
    counts.advance(scope, snapshot, shown);
    return counts.over(scope, snapshot);
  }
}
