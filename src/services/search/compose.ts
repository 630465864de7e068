import { join } from 'node:path';
import { Exports } from '../export/exports';
import type { Feature, Foundation } from '../foundation';
import { Scans } from '../reads/scans';
import { searchCommands } from './commands';
import { ScanConsent } from './consent';
import { ScanThreads } from './scanThread';
import { Searches } from './searches';

export function composeSearch({ host, gate, reads, refs, registry }: Foundation): Feature & { searches: Searches } {
  const scans = new Scans(gate);
  const threads = new ScanThreads(join(host.bundles, 'worker.cjs'));
  const consent = new ScanConsent(scans, (confirmation) => host.confirm(confirmation));
  const parts = { reads, scans, refs, threads, consent };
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
