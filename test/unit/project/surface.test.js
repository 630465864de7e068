import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { currentSurface, surfaceFile } from '../../support/surface.js';

describe('the commands, arguments, settings and file keys', () => {
  const recorded = JSON.parse(readFileSync(surfaceFile, 'utf8'));
  const current = currentSurface();
  const without = (names, others) => names.filter((name) => !others.includes(name));

  it('still hold every one that was released', () => {
    assert.deepEqual(without(recorded, current), []);
  });

  it('are all on record', () => {
    assert.deepEqual(without(current, recorded), [], 'Run "npm run surface" to record the new ones.');
  });
});
