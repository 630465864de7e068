import type { Manifest } from '../../engine/manifest';
import { adminActions } from './actions';
import { replay } from './replay';
import { rewindTopic } from './rewindTopic';

export const manifest = {
  actions: () => [...adminActions, replay, rewindTopic],
} satisfies Manifest;
