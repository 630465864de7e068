import { join } from 'node:path';
import { Exports } from '../export/exports';
import type { Feature, Foundation } from '../foundation';
import { Scans } from '../reads/scans';
import { searchCommands } from './commands';
import { ScanThreads } from './scanThread';
import { Searches } from './searches';

export function composeSearch({
  host,
  gate,
  reads,
  refs,
  registry,
  conversion,
}: Foundation): Feature & { searches: Searches } {
  const scans = new Scans(gate, conversion);
  const threads = new ScanThreads(join(host.bundles, 'worker.cjs'));
  const parts = { reads, scans, refs, threads };
  const searches = new Searches(parts, (key) => host.settings(key));
  const watch = registry.onDidChange(() => searches.cancelOutdated());
  return {
    searches,
    commands: searchCommands(searches, new Exports(parts, gate, host)),
    dispose: () => {
      watch.dispose();
      searches.dispose();
    },
  };
}
