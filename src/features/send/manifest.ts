import type { Manifest } from '../../engine/manifest';
import { sendingActions } from './actions';

export const manifest: Manifest = {
  actions: sendingActions,
};
