import assert from 'node:assert/strict';
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { emptyMessage } from '../../../src/model/message/message.ts';
import { toMessageFile } from '../../../src/model/message/messageFile.ts';
import { parseMessageText } from '../../../src/model/message/readMessage.ts';
import { compressedFlag, fromRecord, largeSize, nativeId, toRecord } from '../../../src/transport/core/message.ts';
import { brokerIdIn, encodeRecord, readRecord } from '../../../src/transport/core/record.ts';
import { CoreReader, CoreWriter } from '../../../src/transport/core/values.ts';
import { FrameReader } from '../../../src/transport/frameReader.ts';
import { longField } from '../../../src/transport/jms.ts';
import { wireFormOf } from '../../../src/transport/wireForm.ts';
import { jmsMessage, sizedText } from '../../support/coreArbitraries.js';
import { framed } from '../../support/corePeer.js';
import { seeded, text } from '../../support/messageArbitraries.js';

const throughCore = (message) => fromRecord(readRecord(encodeRecord(toRecord(message))));
const comparable = ({ properties, ...message }) => ({
  ...toMessageFile({ ...message, properties: properties.filter(({ name }) => name !== nativeId) }),
  expiration: message.expiration,
});

describe('the Core codec', () => {
  it('keeps every header, type and byte of a JMS message', () => {
    const same = fc.property(jmsMessage, (sent) => assert.deepEqual(comparable(throughCore(sent)), comparable(sent)));
    fc.assert(same, seeded(400));
  });

  it('encodes a record that it has read to the same bytes, and finds its id without reading it', () => {
    const same = fc.property(jmsMessage, fc.bigInt(0n, 2n ** 63n - 1n), (sent, id) => {
      const raw = encodeRecord({ ...toRecord(sent), id });
      assert.deepEqual([encodeRecord(readRecord(raw)), brokerIdIn(raw), wireFormOf(raw)], [raw, String(id), 'core']);
    });
    fc.assert(same, seeded(200));
  });

  it('reads a compressed body as the plain one', () => {
    const same = fc.property(jmsMessage, (sent) => {
      const record = toRecord(sent);
      const marks = [
        { name: compressedFlag, value: { type: 'boolean', value: true } },
        longField(largeSize, record.body.length),
      ];
      const packed = { ...record, body: deflateSync(record.body), properties: marks };
      assert.deepEqual(toMessageFile(fromRecord(packed)).body, toMessageFile(sent).body);
    });
    fc.assert(same, seeded(100));
  });

  it('keeps a string in each of its three forms', () => {
    const same = fc.property(fc.oneof(text, sizedText), (sent) => {
      const reader = new CoreReader(new CoreWriter().optionalString(sent).simpleString(sent).done());
      assert.deepEqual([reader.optionalString(), reader.simpleString(), reader.left], [sent, sent, 0]);
    });
    fc.assert(same, seeded(200));
  });

  it('shows a user id as the broker and its clients do, whatever version its bytes state', () => {
    const record = { ...toRecord(emptyMessage()), userId: Buffer.alloc(16, 0xff) };
    assert.equal(fromRecord(record).messageId.value, 'ID:ffffffff-ffff-1fff-bfff-ffffffffffff');
  });

  it('refuses what JMS cannot hold, and what is cut', () => {
    for (const [file, problem] of [
      ['{"properties": {"n": {"uint": 1}}}', /property n is of type uint/],
      ['{"body": {"map": {"a": [1]}}}', /body holds a list/],
      ['{"incomplete": "cut"}', /incomplete|cut/],
    ]) {
      assert.throws(() => toRecord(parseMessageText(file)), problem);
    }
  });
});

describe('the frame reader', () => {
  it('gives the same frames wherever the bytes are split', () => {
    const frames = fc.array(fc.uint8Array({ minLength: 1, maxLength: 60 }).map(Buffer.from));
    const same = fc.property(frames, fc.array(fc.integer({ min: 1, max: 70 }), { minLength: 1 }), (sent, sizes) => {
      const [bytes, got] = [Buffer.concat(sent.map(framed)), []];
      const reader = new FrameReader((frame) => got.push(frame));
      for (let at = 0, n = 0; at < bytes.length;) reader.push(bytes.subarray(at, (at += sizes[n++ % sizes.length])));
      assert.deepEqual([got, reader.isWithinFrame], [sent, false]);
    });
    fc.assert(same, seeded(500));
  });

  it('takes the greeting of another protocol for no length', () => {
    for (const greeting of ['HTTP/1.1 400', 'AMQP\0\x01\0\0', '\x15\x03\x03\0\x02\x02P']) {
      assert.throws(() => new FrameReader(assert.fail).push(Buffer.from(greeting)), /something else/);
    }
  });
});
