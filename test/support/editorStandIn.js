/** As much of `vscode` as panels use. See panels.js, which puts it in that module's place. */
import { Emitter } from '../../src/base/emitter.ts';

export const opened = [];
export const notices = [];
export const ViewColumn = { Active: -1, Beside: -2 };
export const ProgressLocation = { Notification: 15 };
export const Uri = { joinPath: (...parts) => parts.join('/'), file: (path) => ({ path }) };
export const env = { shell: 'sh', clipboard: { writeText: async (text) => void (env.clipboard.text = text) } };
export const Disposable = { from: (...all) => ({ dispose: () => all.forEach((each) => each.dispose()) }) };
export class ThemeIcon {}
export const executed = [];
export const commands = { executeCommand: async (...call) => void executed.push(call) };
export const workspace = {
  getConfiguration: () => ({ get: () => undefined }),
  onDidChangeConfiguration: new Emitter().event,
};

export function webviewPanel() {
  const [intents, viewStates, disposals] = [new Emitter(), new Emitter(), new Emitter()];
  const panel = {
    visible: true,
    send: (intent) => intents.fire(intent),
    setVisible: (visible) => ((panel.visible = visible), viewStates.fire()),
    reveal: () => panel.setVisible(true),
    dispose: () => disposals.fire(),
    onDidChangeViewState: viewStates.event,
    onDidDispose: disposals.event,
    webview: {
      asWebviewUri: (uri) => uri,
      onDidReceiveMessage: intents.event,
      postMessage: (message) => Object.assign(panel, JSON.parse(JSON.stringify(message))),
    },
  };
  opened.push(panel);
  queueMicrotask(() => panel.send({ type: 'ready' }));
  return panel;
}

export const window = {
  createWebviewPanel: webviewPanel,
  showErrorMessage: async (text) => void notices.push(text),
  withProgress: () => undefined,
  setStatusBarMessage: () => undefined,
  showInformationMessage: async () => undefined,
};
