import type { Manifest } from '../../engine/manifest';
import { tools } from './tools';

export const manifest = { tools } satisfies Manifest;
