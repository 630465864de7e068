import type { Manifest } from '../../engine/manifest';
import { readAudit } from './commands';

export const manifest = { commands: [readAudit] } satisfies Manifest;
