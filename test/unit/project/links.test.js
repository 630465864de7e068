import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { root } from '../../support/paths.js';

const pages = ['.', 'docs', 'media/walkthrough'].flatMap((folder) =>
  readdirSync(path.join(root, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => path.join(root, folder, name)),
);

const prose = (file) => readFileSync(file, 'utf8').replace(/^```[^]*?^```/gm, '');

/** The anchors that GitHub and VS Code give to a page's headings. */
const anchors = (file) =>
  [...prose(file).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function resolves({ page, link }) {
  const [name, anchor] = link.split('#');
  const target = name ? path.resolve(path.dirname(page), name) : page;
  return existsSync(target) && (!anchor || anchors(target).includes(anchor));
}

describe('the Markdown pages', () => {
  it('link only to files and headings that exist', () => {
    const links = pages
      .flatMap((page) => [...prose(page).matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => ({ page, link })))
      .filter(({ link }) => !/^[a-z]+:/.test(link));
    assert.ok(links.length > 0);
    assert.deepEqual(
      links.filter((link) => !resolves(link)).map(({ page, link }) => `${path.relative(root, page)}: ${link}`),
      [],
    );
  });
});
