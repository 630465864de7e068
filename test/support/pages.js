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

/** Clicks a tab or button, or else its entry in the menu that holds what does not fit. */
async function clickInLine(frame, inLine, label) {
  const spilled = frame.locator('.spilled');
  const item = spilled.filter({ hasText: label }).or(spilled.filter({ has: frame.getByLabel(label) }));
  await inLine.or(item).first().waitFor({ state: 'attached' });
  if ((await inLine.count()) > 0) return inLine.first().click();
  await item.first().locator('xpath=../button[last()]').click();
  await frame.locator('.menu button', { hasText: label }).click();
}

export async function openTab(frame, name) {
  const label = new RegExp(`^\\s*${name}`);
  await clickInLine(frame, frame.locator('nav.tabs .tab:visible', { hasText: label }), label);
  await frame.locator('nav.tabs button[aria-current=page]', { hasText: label }).waitFor();
  await settled(frame);
}

/** The text of each cell of the rows on screen, from the table of that name or else the last one. */
export function tableRows(frame, name) {
  const grid = name ? frame.getByRole('grid', { name, exact: true }) : frame.getByRole('grid').last();
  return grid
    .locator('.rows [role=row]:not(.group)')
    .evaluateAll((rows) =>
      rows.map((row) =>
        [...row.querySelectorAll('[data-column]')].map((cell) => cell.innerText.replace(/\s+/g, ' ').trim()),
      ),
    );
}

/** The labels of the columns that a table shows. */
export const columnLabels = async (frame) =>
  (await frame.getByRole('grid').last().locator('[data-head]').allInnerTexts()).map((text) => text.trim());

/** Waits until the page's text matches each pattern. */
export function shows(frame, ...patterns) {
  return eventually(async () => {
    const text = (await frame.locator('body').innerText()).replace(/\s+/g, ' ');
    for (const pattern of patterns) assert.match(text, pattern);
  });
}

export const press = (frame, name) =>
  clickInLine(
    frame,
    frame.getByRole('button', { name, exact: true }),
    new RegExp(`^\\s*${name.replace(/[^\w ]/g, '\\$&')}\\s*$`),
  );
export const fill = (frame, name, text) => frame.getByRole('textbox', { name, exact: true }).fill(text);
export const jobTitled = (editor, title) => editor.webview({ selector: `h1:text-matches(${JSON.stringify(title)})` });

/** QUEUESCOPE_THEMES=1 pictures and checks each screen in every theme. It may also list some: `Light 2026,dark`. */
const wanted = process.env.QUEUESCOPE_THEMES;
const everyTheme = wanted === '1' ? ['light', 'Light 2026', 'Dark 2026', 'high contrast'] : wanted?.split(',');

/** Narrows the window until the frame is 600 px wide, and pictures it. */
async function pictureNarrow(editor, frame, name) {
  const { page } = editor;
  const size = page.viewportSize();
  const width = () => frame.evaluate(() => innerWidth);
  const wide = await width();
  if (wide <= 600) return;
  await page.setViewportSize({ ...size, width: size.width - wide + 600 });
  await eventually(async () => assert.ok((await width()) < wide));
  await editor.screenshot(name);
  await page.setViewportSize(size);
  await eventually(async () => assert.ok((await width()) > 600));
}

/** Pictures the window, and holds the frame, if there is one, to axe-core. With QUEUESCOPE_THEMES, also at 600 px. */
export async function inspect(editor, name, frame, themes = []) {
  const others = everyTheme ?? themes;
  for (const theme of new Set([...others.filter((each) => each !== 'dark'), 'dark'])) {
    if (others.length > 0) await editor.theme(theme);
    if (frame) await eventually(async () => assert.deepEqual(await editor.axe(frame), [], `${name}, ${theme}`), 4000);
    await editor.screenshot(`${name} ${theme}`);
    if (frame && everyTheme?.includes(theme)) await pictureNarrow(editor, frame, `${name} ${theme} 600`);
  }
}
