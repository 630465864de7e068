import type { Manifest } from '../../engine/manifest';
import { diagnose, previewRoute } from './commands';

export const manifest = { commands: [diagnose, previewRoute] } satisfies Manifest;
