import * as z from 'zod';
import { type StateStore, storedState } from '../../base/storedState';
import { type BrowseDamageLog, type BrowseVerdict, browseVerdicts } from '../../model/capabilities/browsing';

const stored = storedState('browseVerdicts', z.object({ ports: z.record(z.string(), z.enum(browseVerdicts)) }));

/** Remembers across restarts which ports have been seen to browse, and which not to. */
export function browseVerdictsIn(state: StateStore): Pick<BrowseDamageLog, 'verdictOn' | 'recordVerdict'> {
  const all = (): Record<string, BrowseVerdict> => stored.read(state)?.ports ?? {};
  return {
    verdictOn: (port) => all()[port],
    recordVerdict: (port, verdict) => void stored.write(state, { ports: { ...all(), [port]: verdict } }),
  };
}
