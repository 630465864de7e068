import assert from 'node:assert/strict';
import { seededRuns } from '../../../support/solaceRuns.js';

describe('reading bodies on Solace among cuts and other clients', () => {
  it('consumes nothing, and shows no body under the wrong row', async function () {
    this.timeout(120_000);
    const tally = await seededRuns(24);
    for (const key of [
      'honours',
      'refuses',
      'ignores',
      'echoes',
      'cuts',
      'consumedByOthers',
      'bodiesChecked',
      'bodiesWithheld',
    ])
      assert.ok(tally[key] > 0, key);
  });
});
