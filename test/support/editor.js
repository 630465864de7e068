/**
 * A real VS Code (served to Chromium) with the packaged extension installed outside the checkout.
 *
 *   before(async function () { this.timeout(editorStartMs); editor = await sharedEditor(); });
 *   beforeEach(() => editor.reset());
 *   await editor.writeConnections({ connections: [broker.connection({ name: 'shop' })] });
 *   await editor.openView();
 *   await editor.expand('shop');
 *   const result = editor.command('queuescope.someWrite', { queue });    // not awaited: it shows a modal
 *   await editor.modal('Delete');
 *   assert.equal((await result).done, 1);
 *
 * Here            page, workspace, storage, command, evaluate, writeConnections, writeFile, setting, theme, openView,
 *                 activeText, clipboard, closeEditors, reset, reload, reloadIdle, loadedBytes
 * workbench.js    palette, pick, pickLabels, input, row, rows, expand, collapse, clickRow, contextMenu, modal,
 *                 notification, webview, axe, screenshot
 *
 * QUEUESCOPE_DEV=1 copies a development build in place of packaging. QUEUESCOPE_VSIX names a package to install.
 */
import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build } from '../../scripts/steps.js';
import { packageExtension } from '../../scripts/vsix.js';
import { openBrowser } from './chromium.js';
import { startCodeServer } from './codeServer.js';
import { listenForCompanion } from './companionLink.js';
import { eventually } from './eventually.js';
import { root, scratchFolder } from './paths.js';
import { Workbench } from './workbench.js';

export { eventually };

/** A time-out for the hook that first asks for the editor, which may have to be downloaded. */
export const editorStartMs = 600_000;

const themes = {
  dark: ['Dark Modern', 'dark_modern'],
  light: ['Light Modern', 'light_modern'],
  'Dark 2026': ['Dark 2026', '2026-dark'],
  'Light 2026': ['Light 2026', '2026-light'],
  'high contrast': ['Default High Contrast', 'hc_black'],
};

class Editor extends Workbench {
  #companion;

  constructor({ page, companion, folder, workspace, stop }) {
    super(page);
    this.#companion = companion;
    this.workspace = workspace;
    /** The extension's globalStorageUri. */
    this.storage = path.join(folder, 'data/User/globalStorage/queuescope.queuescope');
    /** As QUEUESCOPE_HOME, it has the command line share this editor's storage. */
    this.home = path.join(folder, 'queuescope');
    this.stop = stop;
  }

  /** Runs `(vscode, ...args) => result` in the extension host. Arguments and result travel as JSON. */
  evaluate(work, ...args) {
    return this.#companion.call(work, args);
  }

  /** Runs a command and gives its result, or rejects with its error's message and kind. */
  command(id, ...args) {
    return this.evaluate((vscode, ...all) => vscode.commands.executeCommand(...all), id, ...args);
  }

  async writeFile(name, content) {
    const file = path.join(this.workspace, name);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, content);
    return file;
  }

  /** Rewrites the connection file, from an object or as text. The extension notices a moment later. */
  writeConnections(file) {
    const text = typeof file === 'string' ? file : JSON.stringify({ version: 1, ...file }, null, 2);
    return this.writeFile('.vscode/queuescope.json', text);
  }

  /** Changes a user setting. With no value, removes it. */
  setting(key, value) {
    return this.evaluate((vscode, set) => vscode.workspace.getConfiguration().update(set.key, set.value, true), {
      key,
      value,
    });
  }

  /** 'dark' and 'light' (both Modern), the editor's defaults 'Dark 2026' and 'Light 2026', or 'high contrast'. */
  async theme(name) {
    const [theme, file] = themes[name];
    await this.setting('workbench.colorTheme', theme);
    await this.page.locator(`.monaco-workbench[class*="${file}"]`).waitFor();
  }

  openView() {
    return this.command('queuescope.brokers.focus');
  }

  /** `{text, language, uri}` of the active text editor. */
  activeText() {
    return this.evaluate(({ window: { activeTextEditor } }) => {
      const { document } = activeTextEditor ?? {};
      return document && { text: document.getText(), language: document.languageId, uri: document.uri.toString() };
    });
  }

  /** Waits for the extension to be active, and gives how much of its code has been loaded. */
  loadedBytes() {
    return this.evaluate(async ({ extensions }) => {
      const extension = extensions.getExtension('queuescope.queuescope');
      await extension.activate();
      const { statSync, realpathSync } = process.getBuiltinModule('fs');
      const folder = realpathSync(extension.extensionPath);
      const files = Object.keys(process.getBuiltinModule('module')._cache).filter((file) => file.startsWith(folder));
      return files.reduce((sum, file) => sum + statSync(file).size, 0);
    });
  }

  /** Reloads with the explorer in front. */
  async reloadIdle() {
    await this.command('workbench.view.explorer');
    await this.reload();
    await this.page.locator('.sidebar .explorer-folders-view').waitFor();
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Drops unsaved changes, so that nothing asks. */
  closeEditors() {
    return this.evaluate(async ({ commands, window }) => {
      const dirty = () => window.tabGroups.all.some((group) => group.tabs.some((tab) => tab.isDirty));
      for (let n = 0; n < 50 && dirty(); n++)
        await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
      await commands.executeCommand('workbench.action.closeAllEditors');
    });
  }

  /** Dismisses whatever an earlier test left open. */
  async reset() {
    await this.page.keyboard.press('Escape');
    await this.command('workbench.action.closeQuickOpen');
    await this.command('notifications.clearAll');
    await this.closeEditors();
  }

  /**
   * Reloads the window, or opens `url` in it, and waits for its new extension host. The editor's own command saves its
   * tabs and state first. The browser's reload loses what changed in the last few seconds.
   */
  async reload(url) {
    const options = { timeout: 120_000 };
    const loaded = Promise.all([this.#companion.nextWindow(), this.page.waitForEvent('load', options)]);
    if (url) await this.page.goto(url, options);
    else void this.command('workbench.action.reloadWindow');
    await loaded;
    await this.page.locator('.monaco-workbench .statusbar').waitFor();
  }
}

let built;

/** Returns the VSIX to install, or none where a development build was copied in its place. */
async function provideExtension(folder) {
  if (process.env.QUEUESCOPE_VSIX) return path.resolve(process.env.QUEUESCOPE_VSIX);
  if (!process.env.QUEUESCOPE_DEV) return packageExtension(folder);
  await (built ??= build());
  for (const part of ['package.json', 'dist', 'media']) {
    await cp(path.join(root, part), path.join(folder, 'extensions/queuescope', part), { recursive: true });
  }
}

/** An editor of the test's own, to stop() afterwards. Options: settings, env, files, trust (ask about it) and vsix. */
export async function startEditor({ settings, env, files = {}, trust, vsix } = {}) {
  const folder = await scratchFolder('editor');
  const workspace = path.join(folder, 'shop');
  await mkdir(path.join(workspace, '.vscode'), { recursive: true });
  await cp(path.join(root, 'test/support/companion'), path.join(folder, 'extensions/companion'), { recursive: true });
  const companion = await listenForCompanion();
  const server = await startCodeServer(folder, {
    vsix: vsix ?? (await provideExtension(folder)),
    settings: {
      'workbench.reduceMotion': 'on',
      'workbench.colorTheme': themes.dark[0],
      'files.simpleDialog.enable': true,
      ...settings,
    },
    env: { QUEUESCOPE_COMPANION_PORT: companion.port, ...env },
    trust,
  });
  let browser;
  const stop = async () => {
    await browser?.close();
    await server.stop();
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  try {
    const opened = await openBrowser(server.hosts);
    browser = opened.browser;
    const editor = new Editor({ page: opened.page, companion, folder, workspace, stop });
    for (const [name, content] of Object.entries(files)) await editor.writeFile(name, content);
    await editor.reload(server.url(workspace));
    return editor;
  } catch (error) {
    await stop();
    throw error;
  }
}

let shared;

/** The one editor that all UI tests use. Under mocha it stops by itself, and a failed test leaves a screenshot. */
export const sharedEditor = () => (shared ??= startEditor());

const running = () => shared?.catch(() => undefined);
globalThis.after?.(async () => (await running())?.stop());
globalThis.afterEach?.(async function () {
  const { state, title } = this.currentTest;
  if (state === 'failed') await (await running())?.screenshot(`failed ${title.replace(/\W+/g, ' ').slice(0, 80)}`);
});
