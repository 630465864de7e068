import assert from 'node:assert/strict';
import { sortedInSlices } from '../../../src/base/yielding.ts';

describe('sorting in slices', () => {
  it('gives what toSorted gives, with equal items in their order', async () => {
    const compare = (a, b) => a.key - b.key;
    for (const length of [0, 1, 2000, 2001, 10_500]) {
      const items = Array.from({ length }, (_, at) => ({ key: (at * 7919) % 1013, at }));
      assert.deepEqual(await sortedInSlices(items, compare), items.toSorted(compare));
    }
  });
});
