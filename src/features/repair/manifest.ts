import type { Manifest } from '../../engine/manifest';
import { messageActions } from './actions';

export const manifest: Manifest = {
  actions: messageActions,
};
