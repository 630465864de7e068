import type { AddressSettings, FullPage, Overview } from '../../../model/stats';
import { boundTo } from '../../../model/routing/bindings';
import type { ScreenLink } from '../../../model/routing/link';
import type { Address, Consumer, Divert, Queue } from '../../../model/topology';
import type { Offer } from '../../../engine/reads/statsReads';
import type { DiagnosisTarget, Finding } from '../finding';

/** One node at one moment. What could not be read is `null` or missing, and the rules that need it stay silent. */
export interface Evidence {
  target: DiagnosisTarget;
  /** The name of the address that is asked about, or of the queue's. */
  addressName: string | null;
  address: Address | null;
  /** Every queue of the node. */
  queues: readonly Queue[];
  diverts: readonly Divert[] | null;
  consumers: readonly Consumer[] | null;
  overview: Pick<Overview, 'now' | 'resources' | 'unroutedIncludesDropped'> | null;
  /** What this kind of broker has. */
  broker: Pick<Offer, 'has' | 'layout' | 'routingUnknown'>;
  /** By address. */
  settings: ReadonlyMap<string, AddressSettings>;
  /** By queue: how many message groups are pinned. */
  groupCounts: ReadonlyMap<string, number>;
  /** By queue. */
  fullPages?: ReadonlyMap<string, FullPage>;
  /** By consumer id: how many waiting messages its selector matches. */
  selectorMatches: ReadonlyMap<string, number>;
  /** By queue: where its dead letters lie now. */
  deadLetters: ReadonlyMap<string, { queue: string; count: number; selector: string }>;
  /** Set where the name that is asked about does not exist: the queues that hold messages which came from it. */
  remains?: readonly { queue: string; count: number }[];
}

export type Observation = Pick<Finding, 'severity' | 'subject' | 'message' | 'link'> &
  Partial<Pick<Finding, 'remedy' | 'caveat' | 'rests'>>;

export interface DiagnosisRule {
  code: string;
  observe(evidence: Evidence): Observation[];
}

/** The queue that is asked about, or all that get the address's messages. */
export function examinedQueues({ target, queues }: Pick<Evidence, 'target' | 'queues'>): Queue[] {
  return 'queue' in target ? queues.filter((queue) => queue.name === target.queue) : boundTo(target.address, queues);
}

export function collectsDeadLetters({ address, holdsDeadLetters }: Queue, { settings }: Evidence): boolean {
  return (
    holdsDeadLetters ?? [...settings.values()].some((each) => address !== null && each.deadLetterAddress === address)
  );
}

/** With `from`, only the messages that came from that queue or address. */
export function messagesOf(queue: string, from?: { name: string; isAddress?: boolean }): ScreenLink {
  return { screen: 'queue', queue, tab: 'messages', ...(from && { from }) };
}

type Seen = Omit<Observation, 'subject' | 'link'> & Partial<Observation>;
type RuleResult = Seen | Seen[] | undefined;

/** A rule about the address, which is its subject and its link unless it says otherwise. */
export function addressRule(code: string, look: (name: string, evidence: Evidence) => RuleResult): DiagnosisRule {
  return {
    code,
    observe(evidence) {
      const address = evidence.addressName;
      if (address === null) return [];
      const link = { screen: 'address', address } as const;
      return [look(address, evidence) ?? []].flat().map((seen) => ({ subject: address, link, ...seen }));
    },
  };
}

/** A rule about each examined queue, which is its subject and its link unless it says otherwise. */
export function queueRule(code: string, look: (queue: Queue, evidence: Evidence) => RuleResult): DiagnosisRule {
  return {
    code,
    observe: (evidence) =>
      examinedQueues(evidence).flatMap((queue) => {
        const link = { screen: 'queue', queue: queue.name, tab: 'overview' } as const;
        return [look(queue, evidence) ?? []]
          .flat()
          .map((seen) => within(queue, { subject: queue.name, link, ...seen }));
      }),
  };
}

/** A name alone may lead to another queue, on a broker whose names are not unique. */
function within({ name, scope }: Queue, seen: Observation): Observation {
  if (scope === undefined) return seen;
  const { link, remedy } = seen;
  return {
    ...seen,
    link: 'queue' in link && link.queue === name ? { ...link, scope } : link,
    ...(remedy?.arguments.queue === name && { remedy: { ...remedy, arguments: { ...remedy.arguments, scope } } }),
  };
}
