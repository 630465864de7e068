import type { Route } from '../../src/model/view/cells';
import type { HostMessage, PanelIntent } from '../../src/model/panel/messages';
import type { Button, FieldValue } from '../../src/model/panel/view';

const editor = acquireVsCodeApi<Route>();

export function send(intent: PanelIntent): void {
  editor.postMessage(intent);
}

export function act(action: Button, rows: string[] = [], values: Record<string, FieldValue> = {}): void {
  if (action.disabled === undefined) send({ type: 'act', action: action.id, rows, values });
}

export function go(route: Route): void {
  send({ type: 'go', route });
}

export function remember(route: Route): void {
  editor.setState(route);
}

export function onHostMessage(listener: (message: HostMessage) => void): void {
  window.addEventListener('message', (event: MessageEvent<HostMessage>) => {
    if (event.origin === window.origin) listener(event.data);
  });
}
