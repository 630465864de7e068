import type { Action } from '../action';
import { adminActions } from './admin';
import { cleanUpInactive } from './cleanUpInactive';
import { messageActions } from './messages';
import type { ActionParts } from './parts';
import { replay } from './replay';
import { rewindTopic } from './rewindTopic';
import { sendingActions } from './sending';

/** Every write that the product has. */
export function allActions(parts: ActionParts): Action[] {
  return [
    ...messageActions(parts),
    ...adminActions,
    cleanUpInactive(parts),
    replay,
    rewindTopic,
    ...sendingActions(parts),
  ];
}
