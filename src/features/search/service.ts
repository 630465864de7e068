import { join } from 'node:path';
import type { Engine } from '../../engine/engine';
import { Scans } from '../../engine/reads/scans';
import { checkCriteria } from './matching/criteria';
import { ScanThreads } from './scanThread';
import { Search, type SearchRequest } from './search';
import { searchLimits } from './settings';

/** The two limits take the place of their settings. */
type SearchOrder = Omit<SearchRequest, 'limits'> & { maxScanned?: number; maxResults?: number };

export function searchService({ host, readAccess, reads, refs, registry, conversion, schemas }: Engine) {
  const threads = new ScanThreads(join(host.bundles, 'worker.cjs'));
  const parts = { host, readAccess, reads, refs, schemas, threads, scans: new Scans(readAccess, conversion) };
  const open = new Set<Search>();
  const watch = registry.onDidChange(() => {
    for (const search of open) if (!search.isCurrent) search.cancel();
  });
  return {
    parts,
    /** Starts a search under the limits that are set now. */
    start({ maxScanned, maxResults, ...order }: SearchOrder): Search {
      const set = searchLimits((key) => host.settings(key));
      const limits = { ...set, maxScanned: maxScanned ?? set.maxScanned, maxResults: maxResults ?? set.maxResults };
      const search = new Search(parts, { ...order, criteria: checkCriteria(order.criteria), limits });
      open.add(search);
      search.onDidChange(() => search.status === 'ended' && open.delete(search));
      return search;
    },
    dispose() {
      watch.dispose();
      for (const search of open) search.cancel();
      threads.dispose();
    },
  };
}
