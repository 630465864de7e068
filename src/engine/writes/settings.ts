import * as z from 'zod';
import type { Host } from '../host';

export interface WriteSettings {
  /** `queuescope.writes.maxPicked` */
  maxPicked: number;
  /** `queuescope.safetyCopies.maxDays` */
  safetyCopyDays: number;
  /** `queuescope.safetyCopies.maxMegabytes`, for all copies together. */
  safetyCopyMegabytes: number;
}

/** A value that is not a positive number gives way to the default. */
export function writeSettings(host: Pick<Host, 'settings'>): WriteSettings {
  const read = (key: string, otherwise: number) => z.number().positive().catch(otherwise).parse(host.settings(key));
  return {
    maxPicked: read('writes.maxPicked', 500),
    safetyCopyDays: read('safetyCopies.maxDays', 7),
    safetyCopyMegabytes: read('safetyCopies.maxMegabytes', 1024),
  };
}
