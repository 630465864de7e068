import assert from 'node:assert/strict';
import fc from 'fast-check';
import { slotAt } from '../../../../src/features/send/files/completion.ts';
import { bodyFileProblems, problemsOf } from '../../../../src/features/send/files/fileProblems.ts';
import { fixtureText } from '../../../../src/features/send/files/fixture.ts';
import { toMessageFile } from '../../../../src/model/message/messageFile.ts';
import { outlineLimits, outlineOf } from '../../../../src/features/send/files/outline.ts';
import { parseMessageText } from '../../../../src/model/message/readMessage.ts';
import { plainTopology } from '../../../../src/model/routing/sendRoutes.ts';
import { filesOf, framesIn } from '../../../../src/model/failure/stackTrace.ts';
import { message, seeded } from '../../../support/messageArbitraries.js';

const queue = (name, more) => ({
  ...{ name, address: name, routingType: 'anycast', filter: null, enabled: true },
  ...{ messageCount: 0, consumerCount: 0, maxConsumers: null, ringSize: null, lastValueKey: null, ...more },
});
const topology = plainTopology([
  queue('orders'),
  queue('picky', { filter: "tenant = 'a'" }),
  queue('billing', { address: 'events', routingType: 'multicast' }),
]);
const problems = (text, lines = false) => problemsOf(outlineOf(text, lines), text, { name: 'dev', topology });
const marked = (text, { offset, length }) => text.slice(offset, offset + length);
const fixed = (text, { edits }) =>
  edits.reduceRight((all, edit) => all.slice(0, edit.offset) + edit.text + all.slice(edit.offset + edit.length), text);

describe('problems in a message file', () => {
  it('finds none in a message that a queue would take', () => {
    assert.deepEqual(problems('// note\n{ "address": "picky", "properties": { "tenant": "a" }, }'), []);
    assert.deepEqual(problems('{ "address": "events::billing" }'), []);
  });

  it('marks an address that does not exist, and offers the nearest', () => {
    const text = '{\r\n  "address": "ordres"\r\n}';
    const [problem] = problems(text);
    assert.deepEqual([problem.text, marked(text, problem)], ['The address ordres does not exist on dev.', '"ordres"']);
    assert.equal(fixed(text, problem.fixes[0]), text.replace('ordres', 'orders'));
    assert.equal(problem.fixes[1].createQueue, 'ordres');
  });

  it('offers the way to a queue that was named in place of its address', () => {
    assert.equal(problems('{"address":"billing"}')[0].fixes[0].title, 'Change to "events::billing"');
  });

  it('marks a body file that is missing or outside the workspace, and leaves a placeholder to the send', async () => {
    const text = ['messageFileEditing.test.js', 'gone.bin', '../../../../package.json', 'part-${index}.bin']
      .map((file) => JSON.stringify({ template: true, body: { file } }))
      .join('\n');
    const found = await bodyFileProblems(outlineOf(text, true), [import.meta.dirname], import.meta.dirname);
    assert.deepEqual(
      found.map((problem) => [marked(text, problem), problem.text.split('. ')[0]]),
      [
        ['"gone.bin"', 'The file gone.bin does not exist.'],
        ['"../../../../package.json"', 'The file ../../../../package.json is outside the workspace'],
      ],
    );
  });

  it('says why a message would go nowhere', () => {
    const [{ code, text }] = problems('{"address":"picky","properties":{"tenant":"b"}}');
    assert.equal(code, 'unrouted');
    assert.match(text, /picky: its filter does not match/);
  });

  it('goes on past a bad line, and marks each mistake where it stands', () => {
    const text =
      '{"adress":"a"}\n{"address": \n\n{"template":true,"subject":"${uuid}","priority":"x"}\n{"address":"nope"}';
    const found = problems(text, true);
    assert.deepEqual(
      found.map((problem) => marked(text, problem)),
      ['"adress"', '{"address":', text.split('\n')[3], '"nope"'],
    );
    assert.match(fixed(text, found[0].fixes[0]), /^{"address":"a"}/);
  });

  it('drops the mark of a masked message wherever it stands, and nothing else', () => {
    for (const [text, wanted] of [
      ['{\n  "incomplete": "masked",\n  "priority": 1\n}', '{\n  "priority": 1\n}'],
      ['{"priority":1, "incomplete":"masked"}', '{"priority":1}'],
      ['{"incomplete":"masked"}', '{}'],
      ['{"priority":1, // why\n"incomplete":"masked"}', '{"priority":1, // why\n}'],
    ]) {
      assert.equal(fixed(text, problems(text)[0].fixes[0]), wanted);
    }
    const two = '{"incomplete":"masked"}\n'.repeat(2);
    assert.equal(fixed(two, problems(two, true)[0].fixes[1]), '{}\n{}\n');
    assert.deepEqual(problems('{"incomplete":"cut"}')[0].fixes, []);
  });

  it('reads only the start of a long file, and says so', () => {
    const { messages, characters } = outlineLimits;
    assert.equal(outlineOf('{}\n'.repeat(messages), true).whole, true);
    assert.equal(outlineOf('{}\n'.repeat(messages + 1), true).whole, false);
    const long = outlineOf(`{"subject":"${'x'.repeat(characters)}"}`, false);
    assert.deepEqual([long.whole, long.mistakes], [false, []]);
  });
});

describe('completion in a message file', () => {
  const at = (written, lines = false) => {
    const text = written.replace('|', '');
    const slot = slotAt(text, written.indexOf('|'), lines);
    return slot && [slot.wants, marked(text, slot.span), slot.keys?.[0]];
  };

  it('knows what each place takes', () => {
    assert.deepEqual(at('{\n"address": "or|d"\n}'), ['address', '"ord"', undefined]);
    assert.deepEqual(at('[{"address": |}]'), ['address', '', undefined]);
    assert.deepEqual(at('{"properties": {"n": |}}'), ['typedValue', '', undefined]);
    assert.deepEqual(at('{"broken\n{"pri|"}', true), ['key', '"pri"', 'address']);
    assert.deepEqual(at('{"body":{"|"}}', true), ['key', '""', 'text']);
    assert.deepEqual(at('{"properties":{"n":{"|"}}}', true), ['key', '""', 'null']);
    assert.deepEqual(at('{"origin":{"|"}}', true), ['key', '""', 'address']);
    assert.ok(slotAt('{""}', 2, true).keys.includes('protocol'));
    assert.equal(at('{"body":{"json":{"address":"|"}}}'), undefined);
  });
});

describe('a fixture', () => {
  it('reads back as the message that it was made from', () => {
    const same = fc.property(message, (generated) => {
      const original = { ...generated, timeToLive: undefined };
      assert.deepEqual(toMessageFile(parseMessageText(fixtureText(original, null))), toMessageFile(original));
    });
    fc.assert(same, seeded(100));
  });

  it('writes compact JSON as JSON with every digit, and other text as it is', () => {
    const of = (text) => fixtureText(parseMessageText(JSON.stringify({ body: { text } })), null);
    assert.match(of('{"id":9007199254740993,"p":1.10}'), /"json": {\n\s+"id": 9007199254740993,\n\s+"p": 1.10\n/);
    assert.match(of('{ "a": 1 }'), /"text": "{ \\"a\\": 1 }"/);
  });

  it('goes to where a dead letter was first sent, without what the broker stamped on it', () => {
    const dead = '{"address":"DLQ","properties":{"_AMQ_DUPL_ID":"1","n":1},"annotations":{"x-opt-ORIG-QUEUE":"q"}}';
    const file = JSON.parse(fixtureText(parseMessageText(dead), { address: 'orders' }));
    assert.deepEqual(file, { version: 2, address: 'orders', durable: true, properties: { n: 1 } });
  });
});

describe('a stack trace', () => {
  const read = (text) =>
    framesIn(text).map(({ start, end, path, line }) => [text.slice(start, end), path.join('/'), line]);
  const java = '\tat app//com.shop.Gateway$1.lambda$post$0(Gateway.java:88)\n\tat com.shop.Job.<init>(Native Method)';
  const node =
    'at post (C:\\My App\\src\\pay.ts:8:11)\n at async file:///app/a.mjs:2:1\n at x (node:internal/b.js:1:1)\n at y (/app/node_modules/c.js:1:1)';
  const python = '  File "/srv/shop/pay.py", line 12, in post';
  const dotnet = '   at Shop.Gateway.Post(String id) in C:\\src\\Shop\\Gateway.cs:line 42';

  it('gives the file and line of Java, Node, Python and .NET frames', () => {
    assert.deepEqual(read(java), [['Gateway.java:88', 'com/shop/Gateway.java', 88]]);
    assert.deepEqual(read(node), [
      ['C:\\My App\\src\\pay.ts:8:11', 'C:/My App/src/pay.ts', 8],
      ['file:///app/a.mjs:2:1', 'file:/app/a.mjs', 2],
    ]);
    assert.deepEqual(read(python), [['/srv/shop/pay.py", line 12', 'srv/shop/pay.py', 12]]);
    assert.deepEqual(read(dotnet), [['C:\\src\\Shop\\Gateway.cs:line 42', 'C:/src/Shop/Gateway.cs', 42]]);
    assert.deepEqual(read('Delivered at 12:30:45 (see notes.txt:4)'), []);
  });

  it('is found inside JSON too', () => {
    for (const trace of [java, node, python, dotnet]) {
      const places = (text) => read(text).map(([, ...place]) => place);
      assert.deepEqual(places(JSON.stringify({ trace })), places(trace));
    }
  });

  it('leads to the file that shares the longest ending, and never to a namesake in another Java package', () => {
    const files = ['/w/a/com/shop/Gateway.java', '/w/b/org/Gateway.java', '/w/shop/pay.py', '/w/old/pay.py'];
    assert.deepEqual(filesOf(framesIn(java)[0], files), [files[0]]);
    assert.deepEqual(filesOf(framesIn(java)[0], files.slice(1)), []);
    assert.deepEqual(filesOf(framesIn(python)[0], files), [files[2]]);
  });
});
