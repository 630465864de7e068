import * as z from 'zod';
import { readSetting, type SettingSchemas } from '../../engine/settings';

/** The highest that a setting or a command's argument may ask for. */
export const highestLimits = { maxScanned: 10_000_000, maxResults: 50_000 };

/** A number outside its range is moved to the nearer end. */
function limit(usual: number, [least, most]: [number, number], description: string) {
  const clamp = (given: unknown) =>
    typeof given === 'number' ? Math.floor(Math.min(most, Math.max(least, given))) : given;
  return z.preprocess(clamp, z.int().min(least).max(most)).default(usual).describe(description);
}

const thenStops = 'before it stops and offers to continue.';

export const searchSettings = {
  'search.maxScanned': limit(100_000, [1, highestLimits.maxScanned], `How many messages a search scans ${thenStops}`),
  'search.maxResults': limit(10_000, [1, highestLimits.maxResults], `How many matches a search finds ${thenStops}`),
  'search.previewBytes': limit(
    65_536,
    [4096, 1024 * 1024],
    "How much of each match's body a search keeps as its preview. The whole body is searched either way.",
  ),
  'search.maxBufferMegabytes': limit(256, [1, 1024], `How many MiB of matches a search keeps in memory ${thenStops}`),
} satisfies SettingSchemas;

export type SearchLimits = ReturnType<typeof searchLimits>;

export function searchLimits(setting: (key: string) => unknown) {
  return {
    maxScanned: readSetting(searchSettings, 'search.maxScanned', setting),
    maxResults: readSetting(searchSettings, 'search.maxResults', setting),
    previewBytes: readSetting(searchSettings, 'search.previewBytes', setting),
    maxBufferMegabytes: readSetting(searchSettings, 'search.maxBufferMegabytes', setting),
  };
}
