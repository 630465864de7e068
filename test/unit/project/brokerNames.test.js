import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { root } from '../../support/paths.js';

/** The lab starts real brokers, and these read their configuration files and client libraries. */
const mayName = /^(lab[\\/](?!ui)|code[\\/](discovery|usages)|inactive[\\/]configProblems)/;

describe('the layers that serve every broker', () => {
  for (const layer of ['engine', 'workbench', 'features']) {
    it(`name none in ${layer}`, () => {
      const folder = path.join(root, 'src', layer);
      const files = readdirSync(folder, { recursive: true }).filter(
        (file) => file.endsWith('.ts') && !mayName.test(file),
      );
      const namesOne = (text) => /artemis|activemq|classic|solace|tibco|\bftl/i.test(text);
      assert.ok(files.length > 0);
      assert.deepEqual(
        files.filter((file) => namesOne(file) || namesOne(readFileSync(path.join(folder, file), 'utf8'))),
        [],
      );
    });
  }
});
