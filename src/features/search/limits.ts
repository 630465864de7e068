import * as z from 'zod';
import { formatBytes, formatCount } from '../../base/text';

const mebibyte = 1024 * 1024;

/** Each is the setting `queuescope.search.NAME`. */
export const limitRanges = {
  maxScanned: { usual: 100_000, least: 1, most: 10_000_000 },
  maxResults: { usual: 10_000, least: 1, most: 50_000 },
  previewBytes: { usual: 65_536, least: 4096, most: mebibyte },
  maxBufferMegabytes: { usual: 256, least: 1, most: 1024 },
};

export type SearchLimits = Record<keyof typeof limitRanges, number>;
/** Those that can stop a search. */
export type Limit = Exclude<keyof SearchLimits, 'previewBytes'>;

/** How long a regular expression may work on one message. */
export const runawayMs = 2000;
/** How long a search that has met a limit keeps its place on the queue, for Continue. */
export const restMs = 10 * 60 * 1000;
/** A broker sends its scheduled or in-flight messages all at once, so more than this are read only when asked for. */
export const mostHeld = 10_000;

/** A value outside its range is moved to the nearer end, and one that is no number gives way to the default. */
export function searchLimits(setting: (key: string) => unknown): SearchLimits {
  const read = ([name, { usual, least, most }]: [string, (typeof limitRanges)['maxScanned']]) => [
    name,
    Math.floor(
      Math.min(
        most,
        Math.max(
          least,
          z
            .number()
            .catch(usual)
            .parse(setting(`search.${name}`)),
        ),
      ),
    ),
  ];
  return Object.fromEntries(Object.entries(limitRanges).map(read)) as SearchLimits;
}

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
