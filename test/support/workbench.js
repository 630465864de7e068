/** Drives the workbench as a user does. A `name` is a string, which matches a part, or a RegExp. See editor.js. */
import assert from 'node:assert/strict';
import { mkdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { eventually } from './eventually.js';
import { root } from './paths.js';

const axeSource = await readFile(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

const exactly = (text) => (typeof text === 'string' ? new RegExp(`^${text.replace(/[^\w ]/g, '\\$&')}$`) : text);

export class Workbench {
  constructor(page) {
    this.page = page;
    this.tree = page.locator('.sidebar .pane:has(.pane-header[aria-label^="Brokers"])');
    this.quickInput = page.locator('.quick-input-widget');
  }

  #pickRow(label) {
    const name = this.page.locator('.label-name', { hasText: label });
    return this.quickInput.locator('.monaco-list-row', { has: name }).first();
  }

  /** Runs a command by its whole title, such as 'Queuescope: Start Lab'. */
  async palette(title) {
    await eventually(async () => {
      await this.page.keyboard.press('Escape');
      await this.page.locator('.command-center-center').click({ timeout: 5000 });
      await this.quickInput.locator('.quick-input-box input').fill(`>${title}`, { timeout: 5000 });
      await this.#pickRow(exactly(title)).click({ timeout: 5000 });
    }, 60_000);
  }

  /** Chooses a row of the open quick pick, after typing `filter` if there is one. */
  async pick(name, filter) {
    if (filter) await this.quickInput.locator('.quick-input-box input').fill(filter);
    await this.#pickRow(name).click();
  }

  async pickLabels() {
    const labels = this.quickInput.locator('.monaco-list-row .quick-input-list-row:first-child .label-name');
    await labels.first().waitFor();
    return labels.allInnerTexts();
  }

  /** Waits for the input box that shows `prompt`, and answers it. */
  async input(prompt, text, { submit = true } = {}) {
    await this.quickInput.filter({ hasText: prompt }).waitFor();
    const box = this.quickInput.locator('.quick-input-box input');
    await box.fill(text);
    if (submit) await box.press('Enter');
  }

  /** The locator of a tree row, by its accessible name. */
  row(name) {
    return this.tree.getByRole('treeitem', { name }).first();
  }

  /** The text of each tree row on screen, from the top. */
  rows() {
    return this.tree
      .locator('[role=treeitem]')
      .evaluateAll((rows) =>
        rows
          .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
          .map((row) => row.innerText.replace(/\s+/g, ' ').trim()),
      );
  }

  /** One click, as two events that each find the row anew: the editor replaces a row's elements as it redraws it. */
  async #clickIf(name, state, part) {
    await this.row(name).waitFor({ state: 'attached' });
    const row = this.row(name).and(this.page.locator(state));
    if ((await row.count()) === 0) return;
    for (const type of ['mousedown', 'click']) await this.row(name).locator(part).dispatchEvent(type, { detail: 1 });
    await row.waitFor({ state: 'detached' });
  }

  /** Opens each of these rows in turn. */
  async expand(...names) {
    for (const name of names) await this.#clickIf(name, '[aria-expanded=false]', '.monaco-tl-twistie');
  }

  collapse(name) {
    return this.#clickIf(name, '[aria-expanded=true]', '.monaco-tl-twistie');
  }

  /** Clicks a row, so that it opens what it leads to. */
  async clickRow(name) {
    if ((await this.row(name).getAttribute('aria-selected')) === 'true') await this.row(name).click();
    else await this.#clickIf(name, ':not([aria-selected=true])', '.monaco-tl-contents');
  }

  /** Right-clicks a tree row (a name or a locator) and chooses `item`. Without one, returns the items and closes. */
  async contextMenu(row, item) {
    await (row.click ? row : this.row(row)).click({ button: 'right' });
    const menu = this.page.locator('.monaco-menu').first();
    await menu.waitFor();
    if (item) {
      // A click is lost when it comes just after the menu opens.
      await menu.getByRole('menuitem', { name: item }).first().hover();
      return this.page.keyboard.press('Enter');
    }
    const items = await menu.locator('.action-label:not(.separator)').allInnerTexts();
    await this.page.keyboard.press('Escape');
    return items;
  }

  /** Waits for a modal, presses `button` if one is given, and returns the modal's text. */
  async modal(button) {
    const box = this.page.locator('.monaco-dialog-box');
    const text = await box.locator('.dialog-message-container').innerText();
    if (button) await box.getByRole('button', { name: exactly(button) }).click();
    return text;
  }

  /** Waits for a notification, presses `button` if one is given, and returns the notification's text. */
  async notification(name, button, timeout = 30_000) {
    const toast = this.page.locator('.notification-toast', { hasText: name }).first();
    const text = await toast.locator('.notification-list-item-message').textContent({ timeout });
    if (button) await toast.getByRole('button', { name: exactly(button) }).click();
    return text;
  }

  /** The locator of a status bar item, by its text. */
  status(text) {
    return this.page.locator('.statusbar-item', { hasText: text });
  }

  /** The Frame of a webview on screen: the leftmost, or `index` (-1 is the rightmost). With `selector`, one that has it. */
  webview({ index = 0, selector = 'body' } = {}) {
    return eventually(async () => {
      const shown = [];
      for (const outer of await this.page.locator('iframe.webview.ready:visible').elementHandles()) {
        const inner = await (await outer.contentFrame())?.$('iframe#active-frame');
        const frame = await inner?.contentFrame();
        if (await frame?.locator(selector).count()) shown.push({ frame, x: (await outer.boundingBox()).x });
      }
      const found = shown.sort((a, b) => a.x - b.x).at(index);
      assert.ok(found, `No webview on screen holds ${selector}.`);
      return found.frame;
    });
  }

  /** What axe-core finds wrong in a webview, one line for each rule. A clean one gives []. */
  async axe(frame, options = {}) {
    frame ??= await this.webview();
    if (!(await frame.evaluate(() => 'axe' in window))) await frame.evaluate(axeSource);
    const runOnly = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'];
    // Describing every element that passes, and sending that here, would take longer than the checks.
    const violations = await frame.evaluate(async (all) => (await window.axe.run(document, all)).violations, {
      runOnly,
      preload: false,
      resultTypes: ['violations'],
      ...options,
    });
    return violations.map(
      ({ id, help, nodes }) =>
        `${id}: ${help} (${nodes
          .slice(0, 3)
          .map((node) => node.target)
          .join('; ')})`,
    );
  }

  /** Saves .cache/screenshots/NAME.png, or an absolute path, and returns the path. */
  async screenshot(name, options) {
    const file = path.isAbsolute(name) ? name : path.join(root, '.cache/screenshots', `${name}.png`);
    await mkdir(path.dirname(file), { recursive: true });
    await this.page.screenshot({ path: file, ...options });
    return file;
  }
}
