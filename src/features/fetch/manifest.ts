import type { Manifest } from '../../engine/manifest';
import { fetchBodies } from './fetchBodies';
import { proveBrowsing } from './proveBrowsing';

export const manifest = { actions: [fetchBodies, proveBrowsing] } satisfies Manifest;
