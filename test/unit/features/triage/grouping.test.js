import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { contentMasker, evidenceOf, markerText, summaryOf } from '../../../../src/features/triage/failures.ts';
import { groupsOf, splitByMarkers } from '../../../../src/features/triage/groups.ts';
import { locator } from '../../../../src/features/triage/locations.ts';
import { changesSince, rememberLook } from '../../../../src/features/triage/looks.ts';
import { findMarkers } from '../../../../src/features/triage/markers.ts';
import { Pile } from '../../../../src/features/triage/pile.ts';
import { triageWorks } from '../../../../src/features/triage/triaging.ts';
import { BodyReader } from '../../../../src/model/body/reader.ts';
import { emptyMessage } from '../../../../src/model/message/message.ts';
import { root, scratchFolder } from '../../../support/paths.js';

const typed = (value) => (typeof value === 'number' ? { type: 'double', value } : { type: 'string', value });

/** Each message is `{properties, body}`, with a body that is text or is sent as JSON. */
function pileOf(messages) {
  const decode = ([at]) => {
    const { properties = {}, body = 'x' } = messages[at];
    return {
      ...emptyMessage(),
      properties: Object.entries(properties).map(([name, value]) => ({ name, value: typed(value) })),
      body: { kind: 'text', text: typeof body === 'string' ? body : JSON.stringify(body) },
    };
  };
  const dialect = { decode, originOf: () => null, identityOf: ([at]) => ({ brokerId: String(at) }) };
  const task = { work: 'triage', queue: 'DLQ', profile: { access: [] } };
  const [work, pile, step] = [triageWorks.triage(task, dialect, new BodyReader()), new Pile(), { flaws: {} }];
  for (const at of messages.keys()) {
    work.visit([at], step);
    if (at % 100 < 99 && at < messages.length - 1) continue;
    work.flush(step);
    pile.add(structuredClone(step.found));
  }
  return pile;
}

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

async function failuresOf(messages, { folders = [], masking = [] } = {}) {
  const pile = pileOf(messages);
  const locate = await locator(
    folders,
    pile.kinds.flatMap(({ calls }) => calls),
  );
  return groupsOf(pile, [], locate).map((group) => ({
    count: group.messages.length,
    how: null,
    ...contentMasker(masking)(group),
  }));
}
const linesOf = async (...given) =>
  (await failuresOf(...given)).map((each) => [each.count, summaryOf(each), each.frame]);

const java = (n, line = 88, wrapper = 'ListenerExecutionFailedException') =>
  [
    `org.springframework.jms.listener.adapter.${wrapper}: Listener method 'on' threw exception for ID:${n}`,
    `\tat org.springframework.jms.listener.adapter.Adapter.invoke(Adapter.java:${100 + (n % 3)})`,
    `Caused by: com.shop.PayException: order A-${n} failed`,
    `\tat com.shop.Listener.on(Listener.java:${20 + (n % 2)})`,
    `Caused by: java.net.SocketTimeoutException: no answer for order A-${n} after ${n} ms`,
    '\tat java.base/java.net.Socket.read(Socket.java:5)',
    '\tat net.vendor.Client.call(Client.java:7)',
    `\tat com.shop.Gateway$$SpringCGLIB$$${n}.post(<generated>)`,
    `\tat com.shop.Gateway.post(Gateway.java:${line})`,
    '\t... 12 more',
    '\tSuppressed: java.io.IOException: closing',
    '\t\tat com.shop.Other.close(Other.java:1)',
    '\tCaused by: java.lang.Error: of the suppressed',
    '\t\tat com.shop.Other.flush(Other.java:2)',
  ].join('\n');

describe('grouping dead letters by their cause', () => {
  it('goes by the root cause and the first frame in the workspace, whatever wraps it and wherever it is put', async () => {
    const folder = await scratchFolder('triage');
    const file = 'pay/src/main/java/com/shop/Gateway.java';
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), '');
    const places = [
      (trace) => ({ properties: { detail: trace } }),
      (trace) => ({ properties: { detail: JSON.stringify({ stack: trace }) } }),
      (trace) => ({ properties: { detail: JSON.stringify(trace).slice(1, -1) } }),
      (trace) => ({ body: { order: {}, problem: { lines: trace.split('\n') } } }),
      (trace) => ({ body: `Could not handle it\n${trace}` }),
    ];
    const messages = times(300, (n) => places[n % 5](java(n, n < 200 ? 88 : 91, n % 7 ? undefined : 'OtherException')));
    const failures = await failuresOf(messages, { folders: [folder] });
    rmSync(folder, { recursive: true });
    assert.deepEqual(
      failures.map((each) => [each.count, summaryOf(each), each.exception, each.location.file, each.location.line]),
      [
        [200, 88],
        [100, 91],
      ].map(([count, line]) => [
        count,
        'SocketTimeoutException: no answer for order * after * ms',
        'java.net.SocketTimeoutException',
        file,
        line,
      ]),
    );
  });

  it('reads .NET, Node and Python, and a type and a message beside the frames', async () => {
    const traces = [
      (n) => ({
        error: `System.AggregateException: One or more errors occurred.\r\n ---> System.FormatException: '${n}x' is no number\r\n   at System.Number.Parse(String s)\r\n   at Shop.Prices.Read(String s) in C:\\build\\${n}\\Prices.cs:line 12\r\n   --- End of inner exception stack trace ---\r\n   at Shop.Worker.Run() in C:\\build\\Worker.cs:line 3`,
      }),
      (n) => ({
        error: `Error: job ${n} failed\n    at run (/app/worker.js:3:1) {\n  [cause]: TypeError [ERR_X]: no price for ${n}\n      at JSON.parse (<anonymous>)\n      at get (/app/node_modules/lib/index.js:1:1)\n      at async price (/app/src/price.js:14:9)\n      at process.tick (node:internal/process/task_queues:95:5)\n}`,
      }),
      (n) => ({
        error: `Traceback (most recent call last):\n  File "/app/worker.py", line 3, in run\n    tax(order)\n  File "/app/tax.py", line 9, in tax\n    rates[order]\n  File "/usr/lib/python3.12/collections.py", line 1, in get\n    raise\nKeyError: 'rate ${n}'\n\nThe above exception was the direct cause of the following exception:\n\nTraceback (most recent call last):\n  File "/app/worker.py", line 5, in run\n    raise Failed\nshop.Failed: ${n}`,
      }),
      (n) => ({
        'MT-Fault-Message': `Stock of ${n} is gone`,
        'MT-Fault-ExceptionType': 'Shop.StockException',
        'MT-Fault-StackTrace': '   at Shop.Stock.Take(Int32 n)\n   at MassTransit.Pipe.Send()',
      }),
      (n) => ({ error: `a.Wrap: x Caused by: a.b.BadException: flat ${n} at a.b.C.d(C.java:3) at a.b.E.f(E.java:4)` }),
    ];
    assert.deepEqual(await linesOf(times(50, (n) => ({ properties: traces[n % 5](n) }))), [
      [10, "FormatException: '*' is no number", 'Prices.Read (Prices.cs:12)'],
      [10, 'TypeError: no price for *', 'price (price.js:14)'],
      [10, "KeyError: 'rate *'", 'tax (tax.py:9)'],
      [10, 'StockException: Stock of * is gone', 'Stock.Take'],
      [10, 'BadException: flat *', 'C.d (C.java:3)'],
    ]);
  });

  it('groups error texts without their ids, times and names, and keeps different texts apart', async () => {
    const name = (n) => [...String(n)].map((digit) => 'abcdefghij'[digit]).join('');
    const texts = [
      (n) => ({ errorMessage: `Order ${n} timed out on ${n % 12 ? 'Mon Jan' : 'Tue Feb'} ${n % 28} 10:0${n % 9}` }),
      (n) => ({ errorMessage: `Customer ${name(n)} is not known` }),
      () => ({ errorMessage: 'Connection refused by host' }),
      () => ({ errorMessage: 'Connection reset by host' }),
      (n) => ({ CamelExceptionCaught: `java.lang.RuntimeException: java.io.IOException: disk ${n} is full` }),
      (n) => ({ onError: 'retry', errorCount: `${n}`, error: 'none', CamelFailureRouteId: 'route1' }),
    ];
    assert.deepEqual(
      (await linesOf(times(1200, (n) => ({ properties: texts[n % 6](n) })))).map(([count, text]) => [count, text]),
      [
        [200, 'Order * timed out on *'],
        [200, 'Customer * is not known'],
        [200, 'Connection refused by host'],
        [200, 'Connection reset by host'],
        [200, 'IOException: disk * is full'],
        [200, 'No reason recorded'],
      ],
    );
  });

  it('keeps a few common texts apart however alike they are, and takes no prose for a trace', async () => {
    const texts = ['currency', 'postcode', 'amount', 'address', 'weight'].map((what) => `Invalid ${what}`);
    const messages = [
      ...times(50, (n) => ({ properties: { error: texts[n % 5] } })),
      ...['Ann', 'Bob', 'Cy'].map((name) => ({ properties: { error: `No account for ${name}` } })),
      { body: { note: 'Please deliver\n  at 10:30 (back door)' } },
    ];
    assert.deepEqual(
      (await linesOf(messages)).map(([count, text]) => [count, text]),
      [...texts.map((text) => [10, text]), [3, 'No account for *'], [1, 'No reason recorded']],
    );
  });

  it('shows no part of a masked value', async () => {
    const cards = ['4111 1111 1111 1111', '4111 1111 1111 1129'];
    const messages = [
      ...cards.map((card) => ({ properties: { error: `Card ${card} of ann@example.com is declined` } })),
      { properties: { failureDetail: 'A secret' } },
    ];
    const shown = JSON.stringify(await failuresOf(messages, { masking: [{ property: 'failureDetail' }] }));
    assert.match(shown, /is declined/);
    assert.doesNotMatch(shown, /4111|ann@|secret/);
    const markerOf = (field, value) =>
      contentMasker([{ property: 'iban' }])({ marker: { field, relation: 'equal', value } }).marker.value;
    assert.equal(markerOf('currency', 'CHF'), 'CHF');
    assert.doesNotMatch([markerOf('$.payer.iban', 'CH93'), markerOf('$.mail', 'ann@example.com')].join(), /CH93|ann/);
  });

  it('hides a marker or a message wherever a rule would hide it in the message', async () => {
    for (const [rule, field] of [
      [{ property: 'iban' }, '$.payer.@iban'],
      [{ property: 'payer.iban' }, '$["payer.iban"]'],
      [{ property: 'iban' }, '$.7'],
      [{ property: 'subject' }, 'JMSType'],
      [{ property: 'accounts' }, '$.accounts.CH93.state'],
      [{ pattern: '"iban": "\\w+"' }, '$.iban'],
      [{ pattern: '<iban>\\w+' }, '$.payer.iban'],
    ]) {
      const { marker } = contentMasker([rule])({ marker: { field, relation: 'equal', value: 'CH93' } });
      assert.doesNotMatch(markerText(marker), /CH93/);
    }
    const messages = [{ properties: { error: 'com.shop.IbanException: CH93' } }];
    const [failure] = await failuresOf(messages, { masking: [{ pattern: 'IbanException: \\w+' }] });
    assert.doesNotMatch(JSON.stringify(failure), /CH93/);
  });
});

describe('the marker of dead letters without a trace', () => {
  let seed = 1;
  const random = (below) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * below);
  const oneOf = (...all) => all[random(all.length)];
  let sequence = 0;
  beforeEach(() => (seed = 1));

  /** Ids, times and counters all rise, so they differ between any earlier and later messages. */
  const order = (change = () => {}) => {
    const n = sequence++;
    const properties = {
      tenant: oneOf('acme', 'globex', 'initech'),
      batchId: `b${n >> 9}`,
      sentAt: 1.8e12 + n,
      position: n,
    };
    const body = {
      ...{
        order: `A-${100000 + n}`,
        lot: n >> 7,
        placed: new Date(1.8e12 + (n >> 9) * 864e5).toISOString().slice(0, 10),
      },
      ...{
        currency: oneOf('EUR', 'USD', 'GBP'),
        total: 1 + random(50000) / 100,
        note: oneOf('ring', 'leave it', 'call'),
      },
      customer: { name: `n${random(1e5)}`, zip: String(1000 + random(200)) },
      items: times(1 + random(3), () => ({ sku: `S-${random(300)}`, quantity: 1 + random(5) })),
      ...(random(10) === 0 && { gift: true }),
    };
    return { properties, body: change(body, properties) === 'cut' ? JSON.stringify(body).slice(0, -1) : body };
  };
  const markersOf = async (dead, healthy) => {
    const pile = { table: pileOf(dead).traits, messages: [...dead.keys()], isResent: false };
    const found = await findMarkers(pile, pileOf(healthy).traits, new AbortController().signal);
    return found.map(({ marker, messages, healthyWith }) => ({ text: markerText(marker), messages, healthyWith }));
  };

  it('is none on random data, though every id and time differs', async () => {
    for (const [dead, healthy] of [
      [3, 1000],
      [30, 30],
      [1000, 8],
      [800, 600],
      ...times(10, () => [5 + random(200), 10 + random(300)]),
    ])
      assert.deepEqual(
        await markersOf(
          times(dead, () => order()),
          times(healthy, () => order()),
        ),
        [],
        `${dead} and ${healthy}`,
      );
  });

  it('is no date or slow counter under a neutral name, though an old version or a code is one', async () => {
    const side = (values) => times(40, (n) => ({ body: { x: [values].flat()[n % [values].flat().length] } }));
    for (const [dead, healthy, expected] of [
      ['12 Mar 2026', '13 Mar 2026'],
      ['Mar 31', 'Apr 1'],
      ['31/03/26', '01/04/26'],
      ['2025-W52', '2026-W01'],
      ['Q4 2025', 'Q1 2026'],
      ['Monday', 'Tuesday'],
      [20260331, [20260402, 20260401]],
      [1_790_000_000, 1_790_000_060],
      [2025, 2026],
      [41, [43, 42]],
      ['lot-41', 'lot-42'],
      [404, 200, '$.x = 404'],
      [1, 2, '$.x = 1'],
      ['MARS-1', 'TWIX-1', '$.x = MARS-1'],
      [{ version: 11 }, { version: 12 }, '$.x.version = 11'],
    ])
      assert.equal((await markersOf(side(dead), side(healthy)))[0]?.text, expected);
  });

  it('says how many on each side were not compared', async () => {
    const pile = pileOf(times(10, (n) => ({ body: n < 3 ? times(3000, () => 1) : [1] })));
    const healthy = {
      table: pileOf(times(20, () => ({ body: [1] }))).traits,
      count: 20,
      among: 900,
      source: 'waiting',
    };
    const [{ comparison }] = await splitByMarkers(pile, groupsOf(pile, [], () => null)[0], healthy);
    assert.equal(
      evidenceOf({ count: 10, comparison, origins: [{ name: 'orders' }] }),
      'Nothing clearly sets them apart from the 20 that were read of the 900 waiting on orders. That leaves out 3 that could not be read in full.',
    );
  });

  it('is not an attribute of one order that failed many times, where that is its own', async () => {
    const name = (body) => void (body.customer.name = 'n7');
    assert.deepEqual(
      await markersOf(
        times(40, () => order(name)),
        times(500, () => order()),
      ),
      [],
    );
  });

  it('tells apart several causes of one origin, and leaves the unexplained alone', async () => {
    const faults = [
      [/^\$\.currency = CHF$/, (body) => (body.currency = 'CHF')],
      [/^tenant = hooli$/, (_, properties) => (properties.tenant = 'hooli')],
      [/^\$\.customer\.zip is missing$/, (body) => delete body.customer.zip],
      [/^\$\.customer = null$/, (body) => (body.customer = null)],
      [/^\$\.items\[\*\]\.quantity = 0$/, (body) => (body.items.at(-1).quantity = 0)],
      [/^\$\.items is an empty list$/, (body) => (body.items = [])],
      [/^\$\.total is text$/, (body) => (body.total = String(body.total))],
      [/^\$\.total > [45]\d\d/, (body) => (body.total = 10000 + random(9000))],
      [/^\$\.coupon is set$/, (body) => (body.coupon = `C${random(1e5)}`)],
      [/^\$\.note is longer than 31/, (body) => (body.note = 'x'.repeat(90 + random(50)))],
      [/^The body is malformed JSON$/, () => 'cut'],
      [null, () => {}],
    ];
    const dead = times(1200, (n) => order(faults[n % 12][1]));
    const found = await markersOf(
      dead,
      times(1000, () => order()),
    );
    assert.equal(found.length, 11, found.map(({ text }) => text).join('; '));
    for (const [at, [pattern]] of faults.slice(0, -1).entries()) {
      const { messages, healthyWith } = found.find(({ text }) => pattern.test(text)) ?? assert.fail(`${pattern}`);
      assert.ok(
        messages.filter((n) => n % 12 === at).length >= 98 && messages.length <= 104 && healthyWith === 0,
        `${pattern}`,
      );
    }
  });

  it('allows for a backlog that holds some that are yet to fail, and counts them', async () => {
    const swiss = (body) => void (body.currency = 'CHF');
    const [{ text, messages, healthyWith }, other] = await markersOf(
      times(300, () => order(swiss)),
      times(1000, (n) => order(n % 20 ? undefined : swiss)),
    );
    assert.deepEqual([text, messages.length, healthyWith, other], ['$.currency = CHF', 300, 50, undefined]);
  });
});

describe('the last look at a queue', () => {
  const group = (signature, count, peerSignature) => ({ signature, peerSignature, messages: times(count, (n) => n) });
  const before = [group('PayException', 5), group('KeyError', 3), group('orders', 10, 'orders')];
  const stateOf = (stored) => {
    const values = new Map(Object.entries(stored));
    return { values, get: (key) => values.get(key), update: async (key, value) => values.set(key, value) };
  };

  it('tells what is new or growing, from a stored sample, and not what was only regrouped', () => {
    const state = stateOf(JSON.parse(readFileSync(join(root, 'test/samples/triage-looks.json'), 'utf8')));
    const now = [
      group('PayException', 8),
      group('KeyError', 3),
      group('TypeError', 2),
      group('currency CHF', 10, 'orders'),
    ];
    assert.deepEqual(changesSince(state, 'DLQ', now).changes, [
      { trend: 'growing', grownBy: 3 },
      null,
      { trend: 'new', grownBy: 2 },
      null,
    ]);
    assert.equal(changesSince(state, 'another', now), null);
  });

  it('is stored with a version and without content, and leaves a later version alone', async () => {
    const [state, later] = [stateOf({}), stateOf({ triageLooks: { version: 2 } })];
    for (const each of [state, later]) await rememberLook(each, 'DLQ', before);
    assert.equal(state.get('triageLooks').version, 1);
    assert.doesNotMatch(JSON.stringify([...state.values]), /PayException|KeyError|orders/);
    assert.deepEqual(later.get('triageLooks'), { version: 2 });
  });
});
