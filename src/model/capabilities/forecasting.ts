import type { Address, Divert, Queue } from '../topology';

/** A queue and a topic can share a name. An `address` is one that has no queue. */
export const destinationKinds = ['queue', 'topic', 'address'] as const;

export interface Destination {
  name: string;
  kind: (typeof destinationKinds)[number];
}

export interface Use {
  /** Why it is not empty and unused now, as a clause: "it holds 3 messages". */
  inUse: string | null;
  /** Changes whenever a message passes through it. */
  counters: string;
}

/** The part of the broker's configuration that decides. */
export interface PurgeRule {
  text: string;
  file?: string;
  line?: number;
}

/** `reason` is one or more sentences. */
export type Fate =
  | { verdict: 'kept' | 'unknown'; reason: string; rule?: PurgeRule }
  | {
      verdict: 'at-risk';
      reason: string;
      rule: PurgeRule;
      /** How long the broker's timer must run. */
      afterMs: number;
      /** How much longer the broker may take to notice. */
      slackMs: number;
    };

export interface InactiveStatus extends Destination, Use {
  fate: Fate;
  /** `null` while something holds the broker's timer at zero. Otherwise a change in it means that the timer began again. */
  timer: string | null;
}

export interface InactiveSurvey {
  statuses: InactiveStatus[];
  uptimeMs: number | null;
  /** Where the rules came from and what they assume, a sentence each. */
  basis: string[];
  /** Why no rule could be read, which leaves every verdict unknown. `basis` then says only this. */
  noRules?: string;
}

/** Lists that were read a moment ago, which an adapter may use in place of asking again. */
export interface KnownLists {
  queues: readonly Queue[];
  addresses: readonly Address[];
  diverts: readonly Divert[];
}

/** For a broker that deletes idle destinations by itself. It attaches nothing, so it keeps nothing alive. */
export interface Forecasting {
  /** Every destination but the broker's own and temporary ones. */
  survey(signal: AbortSignal, known?: KnownLists): Promise<InactiveSurvey>;
  /** Rejects with `not-found` where it has gone. */
  useOf(destination: Destination, signal: AbortSignal): Promise<Use>;
}
