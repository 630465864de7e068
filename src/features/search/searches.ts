import { checkCriteria } from './matching/criteria';
import { searchLimits } from './settings';
import { Search, type SearchParts, type SearchRequest } from './search';

/** The two limits take the place of their settings. */
export type SearchOrder = Omit<SearchRequest, 'limits'> & { maxScanned?: number; maxResults?: number };

/** Starts searches under the limits that are set now. */
export class Searches {
  private readonly open = new Set<Search>();

  constructor(
    private readonly parts: SearchParts,
    private readonly setting: (key: string) => unknown,
  ) {}

  start({ maxScanned, maxResults, ...order }: SearchOrder): Search {
    const set = searchLimits(this.setting);
    const limits = { ...set, maxScanned: maxScanned ?? set.maxScanned, maxResults: maxResults ?? set.maxResults };
    const search = new Search(this.parts, { ...order, criteria: checkCriteria(order.criteria), limits });
    this.open.add(search);
    search.onDidChange(() => search.status === 'ended' && this.open.delete(search));
    return search;
  }

  /** Makes the next search start sooner. */
  warm(): void {
    this.parts.threads.warm();
  }

  /** Whether the connection's rules are still those that a search ran under. If not, its hits must not be shown. */
  isCurrent({ profile, request }: Search): boolean {
    try {
      const { access, masking, policy, location } = this.parts.reads.profile(request.scope);
      const before = [profile.access, profile.masking, profile.policy, profile.location];
      return JSON.stringify([access, masking, policy, location]) === JSON.stringify(before);
    } catch {
      return false;
    }
  }

  cancelOutdated(): void {
    for (const search of this.open) if (!this.isCurrent(search)) search.cancel();
  }

  dispose(): void {
    for (const search of this.open) search.cancel();
    this.parts.threads.dispose();
  }
}
