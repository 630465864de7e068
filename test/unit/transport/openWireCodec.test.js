import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { rowOf } from '../../../src/brokers/classic/messages/delivered.ts';
import { emptyMessage } from '../../../src/model/message/message.ts';
import { fromRecord, toRecord } from '../../../src/transport/openwire/message.ts';
import { encodeRecord, readRecord } from '../../../src/transport/openwire/record.ts';
import { decodeFields, decodeItems, encodeFields, encodeItems } from '../../../src/transport/openwire/values.ts';
import { seeded } from '../../support/messageArbitraries.js';
import * as any from '../../support/openWireArbitraries.js';

/** Makes a Buffer and any other view of the same bytes equal. */
const plain = (value) => structuredClone(value);
const withBody = (body) => toRecord({ ...emptyMessage(), body });
const stringItem = (value) => ({ type: 'string', value });

describe('the OpenWire codec', () => {
  it('reads back every typed value that it writes', () => {
    fc.assert(
      fc.property(any.fields, fc.array(any.value), (fields, items) => {
        assert.deepEqual(plain(decodeFields(encodeFields(fields))), plain(fields));
        assert.deepEqual(plain(decodeItems(encodeItems(items))), plain(items));
      }),
      seeded(300),
    );
  });

  it('reads back a stored message, and writes the same bytes again', () => {
    fc.assert(
      fc.property(any.record, (record) => {
        const raw = encodeRecord(record);
        assert.deepEqual(plain(readRecord(raw)), plain(record));
        assert.deepEqual(encodeRecord(readRecord(raw)), raw);
      }),
      seeded(300),
    );
  });

  it('gives back the message that was sent, compressed or not', () => {
    fc.assert(
      fc.property(any.jmsMessage, (message) => {
        for (const record of [toRecord(message), any.compressed(toRecord(message))]) {
          const read = fromRecord(readRecord(encodeRecord(record)));
          assert.deepEqual(plain(read), plain({ ...message, protocol: 'jms', deliveryCount: 0 }));
        }
      }),
      seeded(300),
    );
  });

  it('spells NUL and emoji as Java does, and a long string with an int for its length', () => {
    assert.equal(encodeItems([stringItem('\0🙂')]).toString('hex'), '090008c080eda0bdedb982');
    const long = [stringItem('ж'.repeat(40_000))];
    assert.deepEqual([encodeItems(long)[0], decodeItems(encodeItems(long))], [13, long]);
  });

  it('refuses a header that is too long for its two bytes of length', () => {
    const record = toRecord({ ...emptyMessage(), subject: 'ж'.repeat(40_000) });
    assert.throws(() => encodeRecord(record), { kind: 'limit', message: /65,535/ });
  });

  it("shows the start of a long body in its row, wherever a character's bytes fall", () => {
    const noise = createHash('shake256', { outputLength: 9000 }).update('noise').digest();
    const previewsOf = (body) =>
      [withBody(body), any.compressed(withBody(body))].map(
        (record) => rowOf({ record, raw: encodeRecord(record) }, 256).preview,
      );
    for (const lead of ['', 'a', 'ab', 'abc', 'abcd', 'abcde']) {
      const text = lead + [...noise].map((byte) => String.fromCodePoint(0x1f400 + byte)).join('');
      const expected = { body: { kind: 'text', text: text.slice(0, 256 - (lead.length % 2)) }, cut: true };
      assert.deepEqual(previewsOf({ kind: 'text', text }), [expected, expected]);
    }
    const expected = { body: { kind: 'bytes', bytes: new Uint8Array(noise.subarray(0, 256)) }, cut: true };
    assert.deepEqual(previewsOf({ kind: 'bytes', bytes: noise }), [expected, expected]);
  });
});
