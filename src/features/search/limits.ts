import { formatBytes, formatCount } from '../../base/text';
import type { SearchLimits } from './settings';

const mebibyte = 1024 * 1024;

/** The limits that can stop a search. */
export type Limit = Exclude<keyof SearchLimits, 'previewBytes'>;

/** How long a regular expression may work on one message. */
export const runawayMs = 2000;
/** How long a search that has met a limit keeps its place on the queue, for Continue. */
export const restMs = 10 * 60 * 1000;
/** A broker sends its scheduled or in-flight messages all at once, so more than this are read only when asked for. */
export const mostHeld = 10_000;

export function bufferBytes(limits: SearchLimits): number {
  return limits.maxBufferMegabytes * mebibyte;
}

export function limitSentence(limit: Limit, limits: SearchLimits): string {
  const amount = {
    maxScanned: `${formatCount(limits.maxScanned)} messages scanned`,
    maxResults: `${formatCount(limits.maxResults)} results`,
    maxBufferMegabytes: `${formatBytes(bufferBytes(limits))} of results in memory`,
  }[limit];
  return `The search stopped at its limit of ${amount} (queuescope.search.${limit}).`;
}
