import { join } from 'node:path';
import { Exports } from './exports';
import type { Engine } from '../../engine/engine';
import { Scans } from '../../engine/reads/scans';
import { ScanThreads } from './scanThread';
import { Searches } from './searches';

export function searchService({ host, readAccess, reads, refs, registry, conversion }: Engine) {
  const scans = new Scans(readAccess, conversion);
  const threads = new ScanThreads(join(host.bundles, 'worker.cjs'));
  const parts = { reads, scans, refs, threads };
  const searches = new Searches(parts, (key) => host.settings(key));
  const watch = registry.onDidChange(() => searches.cancelOutdated());
  return {
    searches,
    exports: new Exports(parts, readAccess, host),
    dispose: () => {
      watch.dispose();
      searches.dispose();
    },
  };
}
