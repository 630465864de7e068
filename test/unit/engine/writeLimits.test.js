import assert from 'node:assert/strict';
import { refuseHazard } from '../../../src/brokers/artemis/writes/messages/hazards.ts';
import { itemCounts } from '../../../src/features/repair/contents.ts';
import { rateArgument } from '../../../src/features/repair/selection.ts';
import { whyNoCount } from '../../../src/features/repair/undo.ts';

describe('the limits of a write', () => {
  it('refuses to delete by id from a paging queue on the releases where that can deadlock, and only there', () => {
    const remove = (version, paging) => () =>
      refuseHazard({ identity: { version } }, { queue: { name: 'orders' }, paging }, { kind: 'remove' });
    for (const version of ['2.53.0', '2.55.0']) assert.throws(remove(version, true), /can deadlock/);
    for (const allowed of [remove('2.52.0', true), remove('2.56.0', true), remove('2.54.0', false)])
      assert.doesNotThrow(allowed);
  });

  it('keeps a safety copy of 200,000 messages and no more', () => {
    assert.equal(whyNoCount(200_000), null);
    assert.match(whyNoCount(200_001), /at most 200,000 messages/);
  });

  it('gives an item to each of 1,000,000 purged messages, and beyond that or with no count, to each queue', () => {
    assert.deepEqual(
      [
        [999_999, 1],
        [1_000_000, 1],
        [1, null],
      ].map(itemCounts),
      [[999_999, 1], null, null],
    );
  });

  it('takes a rate from 0.001 to 1,000,000 a second', () => {
    const rates = [0.0009, 0.001, 1_000_000, 1_000_001];
    assert.deepEqual(
      rates.map((rate) => rateArgument.safeParse(rate).success),
      [false, true, true, false],
    );
  });
});
