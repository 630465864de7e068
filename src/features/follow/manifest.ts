import type { Manifest } from '../../engine/manifest';
import { followCommand } from './commands';

export const manifest = { commands: [followCommand] } satisfies Manifest;
