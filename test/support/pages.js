/** Drives the extension's own pages. `editor` is from editor.js. */
import assert from 'node:assert/strict';
import { eventually } from './eventually.js';

/** The frame of the page with this heading, once it has been read. */
export async function pageTitled(editor, title) {
  const frame = await editor.webview({ selector: `h1:text-is(${JSON.stringify(title)})` });
  await settled(frame);
  return frame;
}

export async function settled(frame) {
  await frame.locator('main[aria-busy=false]').waitFor();
  await frame.getByText('Reading…', { exact: true }).waitFor({ state: 'detached' });
}

export async function openTab(frame, name) {
  const label = new RegExp(`^\\s*${name}`);
  await frame.locator('nav.tabs button', { hasText: label }).click();
  await frame.locator('nav.tabs button[aria-current=page]', { hasText: label }).waitFor();
  await settled(frame);
}

/** The text of each cell of the rows on screen, from the table of that name or else the last one. */
export function tableRows(frame, name) {
  const grid = name ? frame.getByRole('grid', { name, exact: true }) : frame.getByRole('grid').last();
  return grid
    .locator('.rows [role=row]')
    .evaluateAll((rows) =>
      rows.map((row) =>
        [...row.querySelectorAll('[data-column]')].map((cell) => cell.innerText.replace(/\s+/g, ' ').trim()),
      ),
    );
}

/** Waits until the page's text matches each pattern. */
export function shows(frame, ...patterns) {
  return eventually(async () => {
    const text = (await frame.locator('body').innerText()).replace(/\s+/g, ' ');
    for (const pattern of patterns) assert.match(text, pattern);
  });
}

export const press = (frame, name) => frame.getByRole('button', { name, exact: true }).first().click();
export const fill = (frame, name, text) => frame.getByRole('textbox', { name, exact: true }).fill(text);
export const jobTitled = (editor, title) => editor.webview({ selector: `h1:text-matches(${JSON.stringify(title)})` });

/** QUEUESCOPE_THEMES=1 pictures and checks each screen in all three themes. */
const otherThemes = process.env.QUEUESCOPE_THEMES ? ['light', 'high contrast'] : [];

/** Pictures the window, and holds the frame, if there is one, to axe-core. */
export async function inspect(editor, name, frame, themes = otherThemes) {
  for (const theme of [...themes, 'dark']) {
    if (themes.length > 0) await editor.theme(theme);
    if (frame) await eventually(async () => assert.deepEqual(await editor.axe(frame), [], `${name}, ${theme}`), 4000);
    await editor.screenshot(`${name} ${theme}`);
  }
}
