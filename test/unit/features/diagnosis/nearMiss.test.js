import assert from 'node:assert/strict';
import { missesOf } from '../../../../src/features/diagnosis/nearMiss.ts';
import { parseMessageObject } from '../../../../src/model/message/readMessage.ts';

const misses = (selector, ...all) =>
  missesOf(
    selector,
    all.map((properties) => parseMessageObject({ properties })),
  );

describe('why a selector matches nothing', () => {
  for (const [selector, properties, nearMiss] of [
    [
      "carrier = 'dhl'",
      { carrier: 'DHL' },
      "The selector wants 'dhl', and the messages say 'DHL'. Only the case differs.",
    ],
    [
      "carrier IN ('ups', 'dhl')",
      { carrier: 'dhl ' },
      "The selector wants 'dhl', and the messages say 'dhl '. The spaces differ.",
    ],
    [
      'zone = 7',
      { zone: '7' },
      "The selector wants 7, and the messages say '7'. Text needs single quotes in a selector.",
    ],
    [
      'carrier = "dhl"',
      { carrier: 'dhl' },
      `The selector wants "dhl", and the messages say 'dhl'. Text needs single quotes in a selector.`,
    ],
    [
      "zone = '7'",
      { zone: 7 },
      "The selector wants '7', and the messages say 7. The selector asks for text, which this value is not.",
    ],
    ["state = 'shiped'", { state: 'shipped' }, "The selector wants 'shiped', and the messages say 'shipped'."],
    ["carrier = 'dhl'", { Carrier: 'dhl' }, 'The selector tests carrier, and the messages have Carrier.'],
    ["carrier = 'dhl'", { carrier: 'UPS' }, undefined],
    ["order = 'A-1001'", { order: 'A-1002' }, undefined],
  ]) {
    it(`compares ${selector} with ${JSON.stringify(properties)}`, () =>
      assert.deepEqual(
        misses(selector, properties).map((miss) => miss.nearMiss),
        [nearMiss],
      ));
  }

  it('names only the tests that no message passes, with the values that there are', () => {
    const found = misses(
      "region = 'EU' AND total > 500 AND NOT (kind = 'x')",
      { region: 'EU', total: 9 },
      { total: 9 },
      {},
    );
    assert.deepEqual(found, [{ name: 'total', values: '9 (2) and not set (1)', nearMiss: undefined }]);
  });
});
