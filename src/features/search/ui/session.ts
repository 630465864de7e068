import { Emitter, type Subscription } from '../../../base/emitter';
import type { SearchHit } from '../results';
import type { Search } from '../search';
import { Departures } from './departures';
import { type SearchDraft, readDraft } from './draft';
import { HitIds } from './hitIds';

/** What a command hands to the page. */
export interface SearchSeed {
  draft: SearchDraft;
  search?: Search;
}

const redrawMs = 250;
const usualGroups = 20;

/** One search panel's draft and results. They go with the panel, and so does its search. */
export class SearchSession {
  draft = readDraft({});
  /** Raised to drop what was typed and not sent. */
  revision = 0;
  search: Search | undefined;
  /** Why the draft could not be searched for. */
  mistake: string | undefined;
  /** How many queues' hits are on the page. */
  groups = usualGroups;
  /** Where each group's page starts, by the group's first hit. */
  readonly offsets = new WeakMap<SearchHit, number>();
  departures = new Departures();
  readonly ids = new HitIds(() => this.redraw());
  /** When the search last had news. */
  changedAt = Date.now();
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private watch: Subscription | undefined;
  private timer: NodeJS.Timeout | undefined;

  receive({ draft, search }: SearchSeed): void {
    this.draft = draft;
    this.revision++;
    this.show(search);
  }

  /** The search that it takes the place of is cancelled, and its hits are freed. */
  show(search: Search | undefined): void {
    this.dispose();
    [this.search, this.mistake, this.groups] = [search, undefined, usualGroups];
    this.departures = new Departures();
    this.changedAt = Date.now();
    this.watch = search?.onDidChange(() => {
      this.changedAt = Date.now();
      if (search.status === 'running') this.timer ??= setTimeout(() => this.redraw(), redrawMs);
      else this.redraw();
    });
  }

  showMoreGroups(): void {
    this.groups += usualGroups;
  }

  dispose(): void {
    this.watch?.dispose();
    this.ids.stop();
    clearTimeout(this.timer);
    this.timer = undefined;
    this.search?.cancel();
    this.search?.results.close();
  }

  private redraw(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.changed.fire();
  }
}
