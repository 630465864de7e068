import type { Action } from './action';
import { adminActions } from '../../features/admin/actions';
import { cleanUpInactive } from '../../features/inactive/cleanUpInactive';
import { messageActions } from '../../features/repair/actions';
import type { ActionParts } from './actionParts';
import { replay } from '../../features/admin/replay';
import { rewindTopic } from '../../features/admin/rewindTopic';
import { sendingActions } from '../../features/send/actions';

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
