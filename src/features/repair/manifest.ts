import type { Manifest } from '../../engine/manifest';
import { messageActions } from './actions';

export const manifest = {
  actions: messageActions,
} satisfies Manifest;
