/** ActiveMQ Classic's own rules for which destinations it removes as inactive. */
import type { PurgeRule } from '../capabilities/forecasting';
import {
  type BrokerElement,
  deprecatedTimeoutName,
  type PolicyEntry,
  settingOf,
  sweepPeriod,
  timeoutName,
} from './activemqXml';
import { expand, flagSetting, type Known, type Lookup, numberSetting } from './settingValues';
import { anyPartMatches } from './wildcards';

const usualTimeoutMs = 60_000;

export type Ruling =
  | { removes: 'never' | 'unknown'; why: string; rule?: PurgeRule }
  | {
      removes: 'when-idle';
      rule: PurgeRule;
      timeoutMs: number;
      sweepMs: number;
      perSweep: number;
      withBridges: boolean;
    };

type Kind = 'queue' | 'topic';
type Candidate = { entry: PolicyEntry; pattern: string };

export class PurgePolicy {
  constructor(
    private readonly broker: BrokerElement,
    private readonly lookup: Lookup,
  ) {}

  /** `why` is a clause. */
  rulingFor(kind: Kind, name: string): Ruling {
    const { node, unread } = this.broker;
    const sweep = numberSetting(node, sweepPeriod, this.lookup, 0);
    if ('value' in sweep && sweep.value <= 0) {
      const why = `the broker never sweeps: ${sweepPeriod} is ${settingOf(node, sweepPeriod) ? sweep.value : 'not set'}`;
      return { removes: 'never', why, rule: { text: '<broker>', line: node.line } };
    }
    const chosen = unread === null ? this.entriesFor(kind, name) : { why: unread };
    if ('why' in chosen) return { removes: 'unknown', why: chosen.why };
    const rulings = chosen.value.map((entry) => this.rulingOf(entry, sweep));
    const [first = { removes: 'never', why: `no policy entry matches this ${kind}` }] = rulings;
    const effect = (ruling: Ruling) => JSON.stringify({ ...ruling, rule: null, why: null });
    if (rulings.every((ruling) => effect(ruling) === effect(first))) return first;
    const lines = chosen.value.map((entry) => entry.node.line).join(' and ');
    return { removes: 'unknown', why: `the policy entries at lines ${lines} disagree, and the broker may take either` };
  }

  /** The one entry that applies, or all of those between which the broker's choice is left to chance. Nothing is inherited. */
  entriesFor(kind: Kind, name: string): Known<PolicyEntry[]> {
    const candidates: Candidate[] = [];
    for (const entry of this.broker.entries) {
      if (entry.target?.kind !== kind) continue;
      const pattern = expand(entry.target.pattern, this.lookup);
      if ('why' in pattern) return { why: `for the policy entry at line ${entry.node.line}, ${pattern.why}` };
      if (anyPartMatches(pattern.value, name)) candidates.push({ entry, pattern: pattern.value });
    }
    if (candidates.length === 0) return { value: this.broker.defaultEntry ? [this.broker.defaultEntry] : [] };
    const exact = candidates.filter(({ pattern }) => pattern === name);
    return { value: (exact.length > 0 ? exact : leaders(candidates)).map(({ entry }) => entry) };
  }

  private rulingOf({ node, target }: PolicyEntry, sweep: Known<number>): Ruling {
    const rule = { text: target ? `${target.kind}="${target.pattern}"` : '<defaultEntry>', line: node.line };
    const { lookup } = this;
    const collects = flagSetting(node, 'gcInactiveDestinations', lookup);
    // Spring sets attributes in the order of their names, so the misspelt one comes last, and wins.
    const timeoutKey = settingOf(node, deprecatedTimeoutName) ? deprecatedTimeoutName : timeoutName;
    const timeout = numberSetting(node, timeoutKey, lookup, usualTimeoutMs);
    const withBridges = flagSetting(node, 'gcWithNetworkConsumers', lookup);
    const perSweep = numberSetting(this.broker.node, 'maxPurgedDestinationsPerSweep', lookup, 0);
    const never = (why: string): Ruling => ({ removes: 'never', why, rule });
    if ('value' in collects && !collects.value) return never('its entry has gcInactiveDestinations off');
    if ('value' in timeout && timeout.value <= 0) {
      return never(`its entry has a timeout of ${timeout.value}, which means never`);
    }
    const unknown = ({ why }: { why: string }): Ruling => ({ removes: 'unknown', why, rule });
    if ('why' in sweep) return unknown(sweep);
    if ('why' in collects) return unknown(collects);
    if ('why' in timeout) return unknown(timeout);
    if ('why' in withBridges) return unknown(withBridges);
    if ('why' in perSweep) return unknown(perSweep);
    return {
      removes: 'when-idle',
      rule,
      timeoutMs: timeout.value,
      sweepMs: sweep.value,
      perSweep: perSweep.value,
      withBridges: withBridges.value,
    };
  }
}

/** The broker's comparison of two entries, where the lesser wins: one that the other matches, or else plain string order. */
function rank(one: string, other: string): number {
  if (one === other) return 0;
  if (/[*>]/.test(one) && anyPartMatches(one, other)) return 1;
  if (/[*>]/.test(other) && anyPartMatches(other, one)) return -1;
  return one < other ? -1 : 1;
}

/** That comparison can run in a circle. The winner is then any entry from which a chain of wins leads to all the others. */
function leaders(candidates: Candidate[]): Candidate[] {
  const mayBeat = (one: Candidate, other: Candidate) =>
    rank(one.pattern, other.pattern) <= 0 || rank(other.pattern, one.pattern) >= 0;
  return candidates.filter((first) => {
    const reached = new Set([first]);
    for (const one of reached) for (const other of candidates) if (mayBeat(one, other)) reached.add(other);
    return reached.size === candidates.length;
  });
}
