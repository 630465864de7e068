/** All that differs between the releases that are supported. */
import { unsupported } from '../../base/errors';

const firstReleases = {
  support: '5.16',
  /** The scheduler says where each job goes. From 5.18.4 it takes the question, and leaves the answer out. */
  jobDestinations: '6.1',
  /** `TotalQueuesCount`, which includes the queues that have no MBean. */
  queueTotals: '6.2',
  /** `MaxBrowsePageSize` */
  browseCap: '6.3',
} as const;

export type Feature = keyof typeof firstReleases;

export const firstRelease = (feature: Feature): string => firstReleases[feature];

/** A repackaged broker may not know its version, and is then taken for the oldest that is supported. */
export function has({ version }: { version: string }, feature: Feature): boolean {
  const own = /^\d+\.\d+/.exec(version)?.[0] ?? firstReleases.support;
  return own.localeCompare(firstReleases[feature], 'en', { numeric: true }) >= 0;
}

/** To add to a read of a queue. */
export const browseCapOf = (identity: { version: string }): string[] =>
  has(identity, 'browseCap') ? ['MaxBrowsePageSize'] : [];

export function requireSupported(identity: { version: string }): void {
  if (has(identity, 'support')) return;
  throw unsupported(
    `This broker is ActiveMQ Classic ${identity.version}, and Queuescope needs ${firstReleases.support} or later.`,
  );
}
