import * as z from 'zod';
import type { Host } from '../host';
import { readSetting, type SettingSchemas, zoneOf } from '../settings';

/** A workspace cannot loosen these. */
const scope = 'application';

export const declaredWriteSettings = {
  'writes.maxPicked': z.int().min(1).default(500).meta({
    scope,
    description: 'The most picked rows or search results that one change may act on. A selector has no such limit.',
  }),
  'writes.verdictSeconds': z.number().positive().default(120).meta({
    scope,
    description: 'How many seconds a retry in steps waits for a message to leave its queue, before it stops.',
  }),
  'safetyCopies.maxDays': z.number().positive().default(7).meta({
    scope,
    description: 'How many days a safety copy is kept. A lower value does not shorten a copy that exists.',
  }),
  'safetyCopies.maxMegabytes': z.number().positive().default(1024).meta({
    scope,
    description:
      'The room for all safety copies together. When it runs out, you choose what to give up. A removal that is larger than this has no undo.',
  }),
} satisfies SettingSchemas;

export type WriteSettings = ReturnType<typeof writeSettings>;

export function writeSettings(host: Pick<Host, 'settings'>) {
  const read = (key: keyof typeof declaredWriteSettings) => readSetting(declaredWriteSettings, key, host.settings);
  return {
    zone: zoneOf(host),
    maxPicked: read('writes.maxPicked'),
    verdictSeconds: read('writes.verdictSeconds'),
    safetyCopyDays: read('safetyCopies.maxDays'),
    safetyCopyMegabytes: read('safetyCopies.maxMegabytes'),
  };
}
