import type { Route } from '../../src/model/view/cells';
import type { HostMessage, PanelIntent, SavedPage } from '../../src/model/panel/messages';
import type { Button, FieldValue } from '../../src/model/panel/view';

const editor = acquireVsCodeApi<SavedPage>();

export function send(intent: PanelIntent): void {
  editor.postMessage(intent);
}

export function act(action: Button, rows: string[] = [], values: Record<string, FieldValue> = {}): void {
  if (action.disabled === undefined) send({ type: 'act', action: action.id, label: action.label, rows, values });
}

export function go(route: Route): void {
  send({ type: 'go', route });
}

export function remember(saved: SavedPage): void {
  editor.setState(saved);
}

/** A native list or a drag out of the panel may swallow the release. */
const longestPressMs = 1500;

/** Messages wait while a mouse button is down: a click is lost if its target moves or is replaced before the release. */
export function onHostMessage(listener: (message: HostMessage) => void): void {
  let held: HostMessage[] | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const releaseIn = (ms: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const messages = held ?? [];
      held = undefined;
      for (const message of messages) listener(message);
    }, ms);
  };
  const hold = () => {
    held ??= [];
    releaseIn(longestPressMs);
  };
  window.addEventListener('pointerdown', hold, true);
  for (const end of ['pointerup', 'pointercancel']) window.addEventListener(end, () => releaseIn(0), true);
  window.addEventListener('message', (event: MessageEvent<HostMessage>) => {
    if (event.origin !== window.origin) return;
    if (held) held.push(event.data);
    else listener(event.data);
  });
}
