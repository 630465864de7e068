import * as z from 'zod';
import { plural } from '../../base/text';
import { formatDuration } from '../../base/time';
import { type Address, type Queue, sumOf } from '../../model/topology';

export const conditions = ['depth', 'oldestAge', 'scheduled', 'noConsumers', 'newDeadLetters', 'unrouted'] as const;
export type Condition = (typeof conditions)[number];

export const watchSchema = z.object({
  id: z.string(),
  /** A connection's id. */
  connection: z.string(),
  kind: z.enum(['queue', 'address']),
  name: z.string(),
  /** The scope of its queue. */
  scope: z.string().optional(),
  condition: z.enum(conditions),
  /** The watch is raised at this value and above. An age is in seconds. */
  threshold: z.number(),
  /** For a condition on what is new: each node's counter when the user last looked. */
  seen: z.record(z.string(), z.number()).default({}),
});

export type Watch = z.infer<typeof watchSchema>;

/** A watch's queue, or its address with the queues there, on one node. */
export interface Watched {
  queues: Queue[];
  address: Address | undefined;
  /** Of each queue's oldest message. Read only for a rule that asks for it. */
  agesMs: (number | null)[];
  /** Whether dead letters arrive here, rather than come from here. */
  collectsDeadLetters: boolean;
}

export interface WatchRule {
  label: string;
  /** What a threshold counts. Without it there is none to choose. */
  unit?: 'messages' | 'seconds';
  usual: number;
  /** Its value is a counter, and what matters is how far that has risen. */
  rising?: boolean;
  /** `null` where the broker does not tell. */
  figure(watched: Watched): number | null;
  /** Ends a sentence that starts with the name of the queue or address. */
  says(figure: number): string;
}

export const watchRules: Record<Condition, WatchRule> = {
  depth: {
    label: 'Depth',
    unit: 'messages',
    usual: 1000,
    figure: ({ queues }) => sumOf(queues.map(({ messageCount }) => messageCount)),
    says: (count) => `holds ${plural(count, 'message')}`,
  },
  oldestAge: {
    label: 'Age of the oldest message',
    unit: 'seconds',
    usual: 300,
    figure: ({ queues, agesMs }) => {
      const ages = agesMs.filter((age) => age !== null);
      if (ages.length > 0) return Math.floor(Math.max(...ages) / 1000);
      return queues.every(({ waitingCount }) => waitingCount === 0) ? 0 : null;
    },
    says: (seconds) => `has a message that has waited ${formatDuration(seconds * 1000)}`,
  },
  scheduled: {
    label: 'Scheduled messages',
    unit: 'messages',
    usual: 100,
    figure: ({ queues }) => sumOf(queues.map(({ scheduledCount }) => scheduledCount)),
    says: (count) => `holds ${plural(count, 'scheduled message')}`,
  },
  noConsumers: {
    label: 'No consumers',
    usual: 1,
    figure: ({ queues }) => {
      const consumers = sumOf(queues.map(({ consumerCount }) => consumerCount));
      return consumers === null ? null : Number(consumers === 0);
    },
    says: () => 'has no consumers',
  },
  newDeadLetters: {
    label: 'New dead letters',
    unit: 'messages',
    usual: 1,
    rising: true,
    figure: ({ queues, collectsDeadLetters }) =>
      sumOf(queues.map(({ added, killed }) => (collectsDeadLetters ? added : killed))),
    says: (count) => `has ${plural(count, 'new dead letter')}`,
  },
  unrouted: {
    label: 'New unrouted messages',
    unit: 'messages',
    usual: 1,
    rising: true,
    figure: ({ address }) => address?.unroutedCount ?? null,
    says: (count) => `has ${plural(count, 'new unrouted message')}`,
  },
};

/** "Depth of 1,000 messages or more". */
export function describeCondition({ condition, threshold }: Pick<Watch, 'condition' | 'threshold'>): string {
  const { label, unit } = watchRules[condition];
  if (unit === undefined) return label;
  return `${label}: ${unit === 'seconds' ? formatDuration(threshold * 1000) : plural(threshold, 'message')} or more`;
}
