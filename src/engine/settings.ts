import * as z from 'zod';
import type { Zone } from '../base/time';
import type { Host } from './host';

/** By the KEY of `queuescope.KEY`. Each schema has a default and a description, and its `meta` goes to package.json. */
export type SettingSchemas = Record<string, z.ZodDefault>;

/** A value that the schema refuses gives way to the default. */
export function readSetting<Declared extends SettingSchemas, Key extends keyof Declared & string>(
  declared: Declared,
  key: Key,
  valueOf: Host['settings'],
): z.output<Declared[Key]> {
  const schema = declared[key] as Declared[Key];
  const given = z.safeParse(schema, valueOf(key));
  return given.success ? given.data : z.parse(schema, undefined);
}

/** The zone in which a sentence for the user gives a time. */
export const zoneOf = (host: Pick<Host, 'settings'>): Zone => (host.settings('timeZone') === 'utc' ? 'utc' : 'local');

export const connectionSettings = {
  autoRefreshSeconds: z
    .number()
    .min(0)
    .default(10)
    .describe('Seconds between automatic refreshes, or 0 for none. A connection\'s "refreshSeconds" overrides it.'),
  timeoutSeconds: z
    .number()
    .min(1)
    .max(3600)
    .default(20)
    .describe('How long a broker may take to answer one request, in seconds.'),
} satisfies SettingSchemas;
