import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { counterDays, javaTime } from '../../../src/brokers/artemis/javaDates.ts';
import { failureOf } from '../../../src/model/failure/failure.ts';
import { listColumns, propertyColumn } from '../../../src/features/browse/ui/pages/messageColumns.ts';
import { bytesOfDump, hexDump, hexLineLength } from '../../../src/model/body/hexDump.ts';
import { commonFields, leadOf } from '../../../src/model/message/lead.ts';
import { changeColumn, fitColumns, moveColumn, placeColumns } from '../../../src/model/panel/columnLayout.ts';
import { briefTime } from '../../../src/model/view/times.ts';
import { manifest } from '../../../src/workbench/manifest.ts';
import { layoutsOn, saveLayout } from '../../../src/workbench/panels/tableLayouts.ts';
import { root } from '../../support/paths.js';

const uuid = '7dead469-8bdc-4fea-8a28-0a20ff390ced';
const string = (value) => ({ type: 'string', value });
const properties = (all) => Object.entries(all).map(([name, value]) => ({ name, value: string(value) }));
const row = (body, { cut = false, ...more } = {}) => ({
  ...{ messageId: string(uuid), correlationId: null, brokerId: '7', subject: null, contentType: null, groupId: null },
  ...{ origin: null, properties: [], bodyKind: body?.kind ?? (body ? 'text' : null) },
  preview: body && { body: body.kind ? body : { kind: 'text', text: body }, cut },
  ...more,
});

describe('what a message is known by', () => {
  const lead = (...args) => (({ key, text }) => [key, text])(leadOf(row(...args)));

  it('is the key among its fields, in JSON, XML or a map, wherever the listing cut it', () => {
    assert.deepEqual(lead('{\n "paid": 1,\n "orderId": "A7",\n "tags": ["x"], "to": {"city": "Aus', { cut: true }), [
      'A7',
      'paid: 1 · tags: ["x"] · city: Aus…',
    ]);
    assert.deepEqual(lead('<?xml version="1.0"?><s xmlns="u" order="ORD-1"><by>DHL</by></s>'), ['ORD-1', 'by: DHL']);
    const entries = [[string('id'), { type: 'long', value: 9007199254740993n }]];
    assert.deepEqual(lead({ kind: 'map', entries }), ['9007199254740993', '']);
  });

  it('is never a generated id, a masked or cut value, one of a list, or text inside a string', () => {
    assert.deepEqual(lead('{"lines":[{"sku":"K-1"}],"id":3}'), ['3', 'sku: K-1']);
    const fields = { id: uuid, cardNumber: '4•••', note: '"orderId": 5' };
    assert.deepEqual(lead(JSON.stringify(fields)), [null, `cardNumber: 4••• · note: \\"orderId\\": 5 · id: ${uuid}`]);
    assert.deepEqual(lead('{"orderId":"ORD-1', { cut: true }), [null, 'orderId: ORD-1…']);
  });

  it('is what the keys of its queue name, as far as the row shows them whole', () => {
    const keys = ['$.order.no', 'shop'];
    const keyed = (body, more) => leadOf(row(body, { keys, messageId: string('m-1'), ...more }));
    const both = keyed('{"id":1,"buyer":{"no":2},"order":{"no":9007199254740993,"x":"cu', {
      cut: true,
      properties: properties({ shop: 'Graz' }),
    });
    assert.deepEqual([both.key, both.title], ['9007199254740993 · Graz', '9007199254740993 · Graz']);
    assert.equal(keyed('<order><no>seven</no><by>DHL</by></order>').key, 'seven');
    for (const start of ['{"order":{"no":44', '{"order":{"no":"A-', '{"order":{"no":"••••"}', '<order><no>A-'])
      assert.equal(keyed(start, { cut: true }).title, 'm-1', start);
  });

  it('puts last what every row of the list has alike', () => {
    const rows = [1, 2].map((n) => row(JSON.stringify({ shopId: 'S1', kind: 'sale', saleId: n, sum: n * 5 })));
    const { key, text } = leadOf(rows[1], commonFields(rows));
    assert.deepEqual([key, text], ['2', 'sum: 10 · shopId: S1 · kind: sale']);
  });

  it('is the start of plain text, and the properties or the correlation id where the body cannot be read', () => {
    assert.deepEqual(lead('two\n  lines'), [null, 'two lines']);
    const correlationId = string('ORD-1');
    assert.deepEqual(lead(null, { correlationId }), ['ORD-1', '(body not listed)']);
    const own = properties({ _AMQ_DUPL_ID: '1', dock: 'east', parcelId: 'P7' });
    assert.deepEqual(lead(null, { properties: own }), ['P7', 'dock: east · (body not listed)']);
    assert.equal(lead({ kind: 'bytes', bytes: gzipSync('x').subarray(1) }, { correlationId })[0], 'ORD-1');
  });

  it('is its title, with a generated id only as the last resort', () => {
    const title = (...args) => leadOf(row(...args)).title;
    assert.equal(title('{"orderId":"ORD-1"}', { subject: 'OrderPlaced' }), 'OrderPlaced · ORD-1');
    assert.equal(title('{"orderId":"ORD-1"}', { messageId: string('order-1') }), 'order-1');
    assert.equal(title('Hello', { messageId: string('ID:host-4021-17-1:1:1:1:9') }), 'Hello');
    assert.deepEqual([title(null), title(null, { messageId: null })], [uuid, '#7']);
  });
});

describe('why a message failed', () => {
  const origin = { address: 'orders', queue: 'orders' };
  const failure = (all, more) => failureOf(row('x', { properties: properties(all), ...more }));

  it('is the exception of a trace and its innermost cause, without their packages', () => {
    const trace =
      'a.b.PayException: no\n\tat a.b.C.d(C.java:3)\nCaused by: x.IOError: 1\nCaused by: java.net.BindException: 2';
    const { summary, cause } = failure({ region: 'EU', detail: trace });
    assert.deepEqual([summary, cause], ['PayException: no', 'BindException: 2']);
    const python = 'Traceback (most recent call last):\r\n  File "a.py", line 2, in b\r\nKeyError: 7\r\n';
    assert.equal(failure({ python }).summary, 'KeyError: 7');
  });

  it("is what Classic recorded, without its policy's settings", () => {
    const classic = (why) => failure({ why: `java.lang.Throwable: ${why}` }, { failureProperty: 'why' }).summary;
    const limit = 'Delivery[7] exceeds redelivery policy limit';
    assert.equal(classic(`${limit}:RedeliveryPolicy {destination = null, a = 1}, cause:null`), limit);
    assert.equal(classic('Message Expired. Expiration:1798000000000'), 'Message Expired');
  });

  it('is a property with a telling name only on a message that came from another queue', () => {
    assert.deepEqual([failure({ reason: 'damaged' }), failure({ reason: 'late' }, { origin }).summary], [null, 'late']);
  });

  it('follows the lead in a list of dead letters, and ids come last', () => {
    const shown = (rows, pinned = []) =>
      listColumns(rows, pinned).flatMap(({ label, hidden }) => (hidden ? [] : label));
    const dead = row('x', { origin, properties: properties({ error: 'no' }), correlationId: string('c1') });
    assert.deepEqual(shown([dead], [propertyColumn('tenant')]), [
      ...['Message', 'Origin', 'Failure', 'tenant', 'Time', 'Size', 'Correlation id', 'Message id'],
    ]);
    assert.deepEqual(shown([row('x')]), ['Message', 'Time', 'Size', 'Message id']);
  });
});

describe("a table's columns", () => {
  const columns = (...labels) => labels.map((label) => ({ label, hidden: label === 'Off' }));
  const shown = (layout, all) =>
    placeColumns(layout, all).flatMap(({ shown, index }) => (shown ? all[index].label : []));

  it('keep their chosen order and state as other columns come and go', () => {
    const [few, more] = [columns('A', 'B', 'Off'), columns('A', 'New', 'B', 'Off', 'A')];
    const layout = changeColumn(moveColumn([], few, 'B', 'A'), few, { key: 'Off', shown: true });
    assert.deepEqual(shown([], few), ['A', 'B']);
    assert.deepEqual(shown(layout, more), ['B', 'A', 'New', 'Off', 'A']);
    assert.deepEqual(shown(changeColumn(layout, columns('B'), { key: 'B', shown: false }), few), ['A', 'Off']);
    assert.deepEqual(shown([{ key: 'B', shown: false }], columns('B')), ['B']);
  });

  it('give a narrow table to the lead, and ids only what is left', () => {
    const needs = [
      { least: 150, wanted: 600 },
      { least: 70, wanted: 70 },
      { least: 110, wanted: 280, minor: true },
    ];
    assert.deepEqual(fitColumns(needs, 470), [400, 70, 280]);
    assert.deepEqual(fitColumns(needs, 700), [520, 70, 110]);
    assert.deepEqual(fitColumns(needs, 1200), [600, 70, 280]);
    assert.deepEqual(fitColumns(needs, 100), [150, 70, 280]);
  });

  it('are stored with a version, for each table of each page', async () => {
    const sample = JSON.parse(readFileSync(join(root, 'test/samples/table-layouts.json'), 'utf8'));
    const values = new Map(Object.entries(sample));
    const state = { get: (key) => values.get(key), update: async (key, value) => values.set(key, value) };
    await saveLayout(state, 'broker', 'Messages', [{ key: 'A' }]);
    const layout = [{ key: 'Time' }, { key: 'Message', width: 300 }, { key: 'Size', shown: false }];
    assert.deepEqual(layoutsOn(state, 'queue'), [['Messages', layout]]);
    await saveLayout(state, 'broker', 'Messages', []);
    assert.deepEqual(values.get('tableLayouts'), sample.tableLayouts);
  });
});

describe('the look of every screen', () => {
  it('lays a hex dump out again for a narrow panel, with every byte', () => {
    const bytes = Uint8Array.from({ length: 300 }, (_, n) => n);
    assert.deepEqual(bytesOfDump(hexDump(bytes)), bytes);
    const [, , , , , , line] = hexDump(bytes, 8).split('\n');
    assert.deepEqual([line, line.length], ['00000030  30 31 32 33 34 35 36 37   01234567', hexLineLength(8)]);
  });

  it('has one form of time, less the date of today and in a table the zone', () => {
    const now = Date.parse('2026-03-01T12:00:00Z');
    const brief = (time, inTable) => briefTime(Date.parse(time), 'utc', { now, inTable });
    assert.deepEqual(
      [brief('2026-03-01T00:05:09.5Z'), brief('2026-03-01T00:05:09Z', true), brief('2026-02-28T23:59:59Z', true)],
      ['00:05:09 UTC', '00:05:09', '2026-02-28 23:59:59'],
    );
  });

  it('gives that form to the dates that Artemis prints as Java does', () => {
    const time = (zone) => javaTime(`Sun Mar 01 14:05:09 ${zone} 2026`);
    assert.deepEqual(['UTC', 'GMT+05:30', 'IST'].map(time), [
      Date.parse('2026-03-01T14:05:09Z'),
      Date.parse('2026-03-01T08:35:09Z'),
      '2026-03-01 14:05:09 IST',
    ]);
    const days = (...labels) => counterDays(labels, Date.parse('2026-02-28T23:00:00Z'));
    for (const today of ['3/1/26', '01.03.26', '2026/03/01'])
      assert.deepEqual(days('', today), ['2026-02-28', '2026-03-01']);
    assert.deepEqual(days('7/7/20'), ['7/7/20']);
  });

  it('has one name for messages in flight, and takes neither a date nor a warning colour from elsewhere', () => {
    const banned = [
      /'(Delivering|Unacknowledged|Unacked|Holding)'/,
      /toLocale(Date|Time)String|toUTCString|formatTime\(.*'local'/,
      /(list|editorWarning)[.-](warningF|f)oreground|charts[.-]yellow/,
    ];
    const files = ['src', 'webviews'].flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)),
    );
    const offends = (file) =>
      /\.(ts|css)$/.test(file) && banned.some((each) => each.test(readFileSync(join(root, file), 'utf8')));
    assert.deepEqual(files.filter(offends), []);
  });

  it('marks a warning amber and a failure red in every kind of theme', () => {
    const hueOf = (colour) => {
      const [red, green, blue] = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
      return Math.round((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI);
    };
    const hues = { error: [-10, 10], warning: [25, 45], success: [110, 150] };
    for (const [name, [least, most]] of Object.entries(hues)) {
      const { defaults } = manifest.contributes.colors.find(({ id }) => id === `queuescope.${name}Foreground`);
      for (const kind of ['light', 'dark', 'highContrast', 'highContrastLight'])
        assert.ok(hueOf(defaults[kind]) >= least && hueOf(defaults[kind]) <= most, `${name} in ${kind}`);
    }
  });
});
