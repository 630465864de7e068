import assert from 'node:assert/strict';
import { idText } from '../../../../src/model/message/valueText.ts';
import { all, browsingOf, signal } from '../../../support/artemisBrowsing.js';
import { eventually, sharedBroker, types, versions } from '../../../support/brokers.js';

const numbered = (count, make = () => ({})) =>
  Array.from({ length: count }, (_, n) => ({ message_id: `m${n}`, body: `body ${n}`, ...make(n) }));
const ids = (rows) => rows.map((row) => idText(row.messageId));
const idsFrom = (first, count) => Array.from({ length: count }, (_, n) => `m${first + n}`);
const fields = (list) => Object.fromEntries(list.map(({ name, value }) => [name, value]));
const long = (value) => {
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64BE(value);
  return types.wrap_long(bytes);
};

for (const version of versions) {
  describe(`listing messages on ${version}`, () => {
    let broker, reader;
    before(async () => (reader = await browsingOf((broker = await sharedBroker(version)))));
    after(() => reader.close());

    async function assertSelectorsPickGroups(queue, groups) {
      for (const { selector, count } of groups)
        assert.equal((await reader.count(queue, { selector })).count, count, selector);
    }

    describe('with 1,000 messages of which the last 300 match', () => {
      let queue;
      before(async () => {
        queue = await broker.newQueue('tail');
        await broker.send(
          queue,
          numbered(1000, (n) => ({ application_properties: n >= 700 ? { t: 'x' } : {} })),
        );
      });

      it('gives any offset and limit', async () => {
        for (const [offset, limit, length] of [
          [0, 25, 25],
          [37, 50, 50],
          [950, 50, 50],
          [990, 100, 10],
          [1000, 25, 0],
          [5000, 25, 0],
        ]) {
          const page = await reader.page(queue, { offset, limit });
          assert.deepEqual(ids(page.rows), idsFrom(offset, length));
          assert.deepEqual([page.total, page.more, page.gaps], [1000, offset + limit < 1000, []]);
        }
      });

      it('reaches the last page of a selector', async () => {
        const page = await reader.page(queue, { selector: "t='x'", offset: 250, limit: 100 });
        assert.deepEqual([ids(page.rows), page.total, page.more], [idsFrom(950, 50), 300, false]);
      });

      it('counts and groups 300, whatever the broker says', async () => {
        const own = await broker.queue(queue).exec('countMessages(java.lang.String)', "t='x'");
        assert.equal(own, version === '2.44' ? 0 : 300);
        assert.equal((await reader.count(queue, { selector: "t='x'" })).count, 300);
        const { count, groups, gaps } = await reader.count(queue, { grouping: { by: 'property', name: 't' } });
        assert.deepEqual([count, gaps], [1000, []]);
        assert.deepEqual(
          groups.map((group) => [group.value, group.count]),
          [
            [null, 700],
            ['x', 300],
          ],
        );
        await assertSelectorsPickGroups(queue, groups);
      });
    });

    it('keeps the types and digits of properties, and marks cut values', async () => {
      const queue = await broker.newQueue('typed');
      const application_properties = {
        big: long(9223372036854775807n),
        n: types.wrap_int(7),
        ratio: types.wrap_double(2),
        rush: true,
        stack: 's'.repeat(4000),
      };
      await broker.send(queue, {
        message_id: 'order-1',
        correlation_id: 'c-7',
        group_id: 'acme',
        body: 'b'.repeat(5000),
        application_properties,
      });
      const [row] = (await reader.page(queue)).rows;
      assert.deepEqual(fields(row.properties), {
        big: { type: 'long', value: 9223372036854775807n },
        n: { type: 'int', value: 7n },
        ratio: { type: 'double', value: 2 },
        rush: { type: 'boolean', value: true },
        stack: { type: 'string', value: 's'.repeat(256) },
      });
      assert.deepEqual(
        row.properties.filter((field) => field.cut).map((field) => field.name),
        ['stack'],
      );
      assert.deepEqual(row.preview, { body: { kind: 'text', text: 'b'.repeat(256) }, cut: true });
      assert.deepEqual(
        [idText(row.messageId), idText(row.correlationId), row.groupId, row.timestamp],
        ['order-1', 'c-7', 'acme', null],
      );
    });

    it('translates or explains each selector', async () => {
      const queue = await broker.newQueue('selectors');
      await broker.send(queue, { body: 'x', priority: 4, application_properties: { 'order-id': '7', tenant: 'acme' } });
      for (const selector of ['JMSPriority=4', `"order-id"='7'`])
        assert.equal((await reader.page(queue, { selector })).rows.length, 1);
      for (const selector of ["order-id='7'", 'tenant = "acme"', "x contains 'y'"]) {
        const outcome = await reader.page(queue, { selector }).then(
          (page) => page.rows.length,
          (error) => error.kind,
        );
        assert.ok([1, 'invalid-input'].includes(outcome), `${selector}: ${outcome}`);
      }
    });

    it('counts by a stored filter that a typed selector could not be', async () => {
      const queue = await broker.newQueue('stored');
      await broker.send(queue, { body: 'x', application_properties: { tenant: 'acme' } });
      assert.equal((await reader.count(queue, { storedFilter: 'tenant = "acme"' })).count, 0);
      assert.equal((await reader.count(queue, { storedFilter: "tenant = 'acme'" })).count, 1);
    });

    it('gives each group a selector that picks it out, whatever its type', async () => {
      const queue = await broker.newQueue('groups');
      const values = [
        types.wrap_int(7),
        '7',
        types.wrap_int(-3),
        true,
        types.wrap_double(1.5),
        types.wrap_double(7),
        types.wrap_float(0.1),
        types.wrap_double(1e20),
        'two\nlines',
        'null',
        "it's",
        '',
        'PERSISTENT',
        long(9223372036854775807n),
        undefined,
      ];
      await broker.send(
        queue,
        values.map((value) => ({
          body: 'x',
          subject: 's',
          application_properties: value === undefined ? {} : { 'my-key': value },
        })),
      );
      const { count, groups } = await reader.count(queue, { grouping: { by: 'property', name: 'my-key' } });
      assert.deepEqual([count, groups.length], [15, 14]);
      const sevens = groups.filter(({ value }) => Number(value) === 7).map((group) => [group.count, group.selector]);
      assert.deepEqual(sevens, [
        [2, '"my-key" = 7'],
        [1, `"my-key" = '7'`],
      ]);
      await assertSelectorsPickGroups(queue, groups);
      for (const [name, value] of [
        ['JMSType', 's'],
        ['JMSPriority', '4'],
      ]) {
        const byHeader = await reader.count(queue, { grouping: { by: 'property', name } });
        assert.deepEqual(
          byHeader.groups.map((group) => [group.value, group.count]),
          [[value, 15]],
        );
        await assertSelectorsPickGroups(queue, byHeader.groups);
      }
    });

    it('counts dead letters by origin: AMQP, Core, restored and none', async () => {
      const [dead, first, second] = await Promise.all(['dead', 'first', 'second'].map((name) => broker.newQueue(name)));
      for (const source of [first, second])
        await broker.addressSettings(source, { deadLetterAddress: dead, maxDeliveryAttempts: 1 });
      await broker.deadLetter(first, ['a', 'b']);
      await broker.sendCore(second, ['c']);
      await broker.reject(second);
      await broker.waitForCount(dead, 3);
      await broker.send(dead, [(await broker.browseRaw(dead))[0], 'no origin']);

      const { rows } = await reader.page(dead);
      assert.deepEqual(
        rows.map((row) => row.origin?.queue),
        [first, first, second, first, undefined],
      );
      const { count, groups } = await reader.count(dead, { grouping: { by: 'origin' } });
      assert.deepEqual(
        [count, groups.map((group) => [group.value, group.count])],
        [
          5,
          [
            [first, 3],
            [second, 1],
            [null, 1],
          ],
        ],
      );
      await assertSelectorsPickGroups(dead, groups);
      assert.deepEqual(
        (await reader.openEach(dead)).map(({ message, raw }) => raw && message.body.text),
        ['a', 'b', 'c', 'a', 'no origin'],
      );
    });

    it('accounts for 9 as 2 waiting, 3 scheduled and 4 in flight, with due times, holder and group', async () => {
      const name = await broker.newQueue('nine');
      const due = Date.now() + 3_600_000;
      await broker.send(
        name,
        numbered(6, () => ({ group_id: 'acme' })),
      );
      await broker.send(
        name,
        ['later', 'ID:later'].map((message_id) => ({
          message_id,
          body: 'x',
          application_properties: { k: 'v' },
          message_annotations: { 'x-opt-delivery-time': types.wrap_long(due) },
        })),
      );
      const [coreId] = await broker.sendCore(name, [{ text: 'core', delay: 3_600_000, correlationId: 'c' }]);
      const consumer = await broker.hold(name, 4);
      try {
        const queue = await reader.queue(name);
        const options = JSON.stringify({ field: 'queue', operation: 'EQUALS', value: name });
        const [{ id }] = JSON.parse(await broker.exec('listConsumers(java.lang.String,int,int)', options, 1, 10)).data;
        assert.deepEqual([queue.messageCount, (await reader.count(name)).count], [9, 2]);
        assert.deepEqual(ids((await reader.page(name)).rows), ['m4', 'm5']);

        const scheduled = new Map(
          (await reader.browsing.scheduled(queue, signal)).map((each) => [idText(each.row.messageId), each]),
        );
        assert.deepEqual([...scheduled.keys()].sort(), ['later', 'ID:later', coreId].sort());
        assert.equal(scheduled.get('later').due, due);
        assert.deepEqual(fields(scheduled.get('later').row.properties), { k: { type: 'string', value: 'v' } });
        assert.ok(scheduled.get(coreId).due >= due);

        const inFlight = await reader.browsing.inFlight(queue, signal);
        assert.deepEqual(
          inFlight.map((each) => [idText(each.row.messageId), each.consumer]),
          idsFrom(0, 4).map((each) => [each, id]),
        );
        const groups = await reader.browsing.groups(queue, signal);
        assert.deepEqual(
          groups.map((each) => [each.group, each.consumer]),
          [['acme', id]],
        );
      } finally {
        await consumer.close();
      }
    });

    it('lists every row once while a consumer shifts the pages', async () => {
      const name = await broker.newQueue('shifting');
      await broker.send(
        name,
        numbered(6000, () => ({ durable: false })),
      );
      const rows = [];
      for await (const page of reader.browsing.rows(await reader.queue(name), {}, signal)) {
        if (rows.length === 0) {
          await broker.consume(name, 700);
          await broker.waitForCount(name, 5300);
        }
        rows.push(...page);
      }
      assert.deepEqual(ids(rows), idsFrom(0, 6000));
      const limited = await all(reader.browsing.rows(await reader.queue(name), { limit: 3 }, signal));
      assert.deepEqual(ids(limited.flat()), idsFrom(700, 3));
      await broker.queue(name).exec('removeAllMessages()');
    });

    it('lists and streams a paging queue to its end', async () => {
      const name = broker.unique('paging');
      await broker.addressSettings(name, {
        maxSizeBytes: 50_000,
        pageSizeBytes: 20_000,
        maxReadPageMessages: 100,
        addressFullMessagePolicy: 'PAGE',
      });
      await broker.createQueue(name);
      await broker.send(name, numbered(1500));
      await eventually(async () => assert.equal(await broker.address(name).read('Paging'), true));
      const { rows } = await reader.page(name, { offset: 1499 });
      assert.equal((await reader.open(name, rows[0])).message.body.text, 'body 1499');
      const { raws, summary } = await reader.stream(name);
      assert.deepEqual(summary, { seen: 1500, expected: 1500, gaps: [] });
      // As paging starts, the broker itself can put a message out of its turn.
      const streamed = ids(raws.map((raw) => reader.browsing.decode(raw)));
      assert.deepEqual(
        streamed,
        (await broker.browse(name)).map((message) => message.message_id),
      );
      assert.deepEqual(streamed.toSorted(), idsFrom(0, 1500).sort());
      await broker.queue(name).exec('removeAllMessages()');
    });
  });
}
