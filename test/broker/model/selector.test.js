import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { allOf, toFilter } from '../../../src/brokers/artemis/filter.ts';
import { checkSelector } from '../../../src/model/selector/check.ts';
import { evaluateFilter } from '../../../src/model/selector/evaluate.ts';
import { sharedBroker, types, versions } from '../../support/brokers.js';
import { envelopes, filters } from '../../support/selectorSamples.js';

function wrap({ type, value }) {
  if (type === 'null') return null;
  if (type === 'binary') return types.wrap_binary(Buffer.from(value));
  if (type !== 'long') return types[`wrap_${type}`](typeof value === 'bigint' ? Number(value) : value);
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64BE(value);
  return types.Long(bytes);
}

const plain = (fields) => Object.fromEntries(fields.map(({ name, value }) => [name, wrap(value)]));
const id = (typed) => (typed?.type === 'ulong' ? Number(typed.value) : typed?.value);

function toAmqp(envelope, index) {
  return {
    body: 'x',
    message_id: id(envelope.messageId),
    correlation_id: id(envelope.correlationId),
    group_id: envelope.groupId ?? undefined,
    subject: envelope.subject ?? undefined,
    priority: envelope.priority ?? undefined,
    durable: envelope.durable,
    creation_time: envelope.timestamp === null ? undefined : new Date(envelope.timestamp),
    message_annotations: plain(envelope.annotations),
    application_properties: { ...plain(envelope.properties), index: String(index) },
  };
}

for (const version of versions) {
  describe(`selectors on ${version}`, () => {
    let broker;
    before(async () => (broker = await sharedBroker(version)));

    /** The values of `index` among the messages that management says a filter matches. */
    async function matched(queue, filter) {
      const reply = await broker.queue(queue).exec('countMessages(java.lang.String,java.lang.String)', filter, 'index');
      return Object.keys(JSON.parse(reply)).sort();
    }

    describe('in random pairs', () => {
      const messages = fc.sample(envelopes, { seed: 11, numRuns: 60 });
      const samples = fc.sample(filters, { seed: 12, numRuns: 400 });
      const answers = new Map();

      before(async () => {
        const queue = await broker.newQueue('selectors');
        await broker.send(queue, messages.map(toAmqp));
        await broker.waitForCount(queue, messages.length);
        for (const filter of samples) {
          const refused = (error) => (/AMQ229020/.test(error.message) ? null : Promise.reject(error));
          answers.set(filter, await matched(queue, filter).catch(refused));
        }
      });

      it('match just the messages that the broker matches', () => {
        const tally = { true: 0, false: 0, null: 0 };
        const differences = [];
        for (const [filter, answer] of answers) {
          for (const [index, message] of answer ? messages.entries() : []) {
            const { matches } = evaluateFilter(filter, message);
            tally[matches]++;
            if (matches !== null && matches !== answer.includes(String(index))) {
              differences.push(inspect({ filter, matches, message }, { depth: null }));
            }
          }
        }
        assert.deepEqual(differences.slice(0, 3), [], `${differences.length} pairs differ`);
        assert.ok(tally.true > 2000 && tally.false > 2000, JSON.stringify(tally));
        assert.ok(tally.null < (tally.true + tally.false) / 50, JSON.stringify(tally));
      });

      it('are marked as mistaken whenever the broker refuses them', () => {
        const refused = samples.filter((filter) => answers.get(filter) === null);
        const unmarked = refused.filter((filter) =>
          checkSelector(filter).every(({ severity }) => severity !== 'error'),
        );
        assert.deepEqual(unmarked, []);
      });
    });

    describe('once translated', () => {
      let queue;
      before(async () => {
        queue = await broker.newQueue('translation');
        const message = (index, fields, properties) => ({
          body: 'x',
          ...fields,
          application_properties: { index, ...properties },
        });
        await broker.send(queue, [
          message('0', { priority: 4, message_id: 'm0' }, { mode: 'PERSISTENT', 'order-id': '7', n: '5' }),
          message('1', { priority: 7, durable: false, group_id: 'g' }, { mode: 'DURABLE', note: 'JMSPriority' }),
          message(
            '2',
            { subject: 's', correlation_id: 'c', creation_time: new Date(5000) },
            { mode: "'NON_PERSISTENT'" },
          ),
        ]);
        await broker.waitForCount(queue, 3);
      });

      const cases = {
        'JMSPriority=4': ['0', '2'],
        'JMSPriority IS NULL': [],
        '"JMSPriority" > 4': ['1'],
        "JMSDeliveryMode = 'PERSISTENT'": ['0', '2'],
        "JMSDeliveryMode IN ('NON_PERSISTENT')": ['1'],
        "JMSMessageID = 'ID:m0'": ['0'],
        "JMSXGroupID = 'g'": ['1'],
        "JMSType = 's' AND JMSCorrelationID = 'c' AND JMSTimestamp = 5000 AND JMSExpiration = 0": ['2'],
        "mode = 'PERSISTENT'": ['0'],
        "mode <> 'PERSISTENT'": ['1', '2'],
        "mode = '''NON_PERSISTENT'''": ['2'],
        "note = 'JMSPriority' /* it's a comment */ AND JMSPriority = 7": ['1'],
        "hyphenated_props:order-id = '7'": ['0'],
        'convert_string_expressions:n = 5': ['0'],
      };
      for (const [selector, expected] of Object.entries(cases)) {
        it(`${selector} selects the same on management and on a link`, async () => {
          const filter = allOf(toFilter(selector), 'index IS NOT NULL');
          assert.deepEqual(await matched(queue, filter), expected);
          const browsed = await broker.browse(queue, { selector: filter });
          assert.deepEqual(browsed.map((message) => message.application_properties.index).sort(), expected);
        });
      }
    });
  });
}
