import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readXmlExport } from '../../../../src/transport/core/xmlExport.ts';
import { bodyForms } from '../../../../src/features/send/files/bodyForms.ts';
import { checkMessages } from '../../../../src/features/send/files/messageInput.ts';
import { root } from '../../../support/paths.js';

const { signal } = new AbortController();
const sample = (name) => readFileSync(join(root, 'test/samples/artemis-tool', name), 'utf8');
const all = async (items) => {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
};

describe('a file that is no message file', () => {
  let folder;
  before(() => (folder = mkdtempSync(join(tmpdir(), 'queuescope-'))));
  after(() => rmSync(folder, { recursive: true }));
  const write = (file, content) => (writeFileSync(join(folder, file), content), file);
  const read = async (name, content, how, options) => {
    const checked = await checkMessages(
      { file: write(name, content), ...how },
      { folders: [folder], ...options },
      signal,
    );
    return all(checked.messages(signal));
  };
  const texts = async (content, as) => (await read('a.txt', content, { as })).map(({ body }) => body.text);
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

  it('gives the same lines however it was saved, also across the chunks in which it is read', async () => {
    const long = 'x'.repeat(256 * 1024 - 1);
    for (const content of ['é\nb', '\ufeffé\r\nb\r\n\r\n', 'é\rb\r', ' \né\n\n\ufeffb\n', utf16('é\r\nb')])
      assert.deepEqual(await texts(content, 'lines'), ['é', 'b']);
    const checked = await checkMessages(
      { file: write('l', `${long}\r\nb`), as: 'lines' },
      { folders: [folder] },
      signal,
    );
    const found = (await all(checked.envelopes(1, signal))).map(({ message, label }) => [message.body.text, label]);
    assert.deepEqual(found, [
      [long, 'line 1'],
      ['b', 'line 2'],
    ]);
  });

  it('is one body as it stands, with no template expanded', async () => {
    assert.deepEqual(await texts(utf16('${uuid}\r\n'), 'body'), ['${uuid}\r\n']);
    const [{ body }] = await read('a.txt', utf16('é'), { as: 'body', bytes: true });
    assert.deepEqual(Buffer.from(body.bytes), utf16('é'));
  });

  it('is refused with the cause and the way out', async () => {
    await assert.rejects(texts(Buffer.from('a\né', 'latin1'), 'body'), /line 2: .*not valid UTF-8.*send it as bytes/);
    await assert.rejects(texts('\n \n', 'lines'), /holds no message/);
    await assert.rejects(texts('', 'body'), /holds no message/);
    await assert.rejects(read('a.jsonl', '[\n{"id":1}\n]', { as: 'lines' }), /line 1: this is no JSON value/);
    for (const content of ['{"id":1}', '<order/>', '<messages><message id="1"/></messages>'])
      await assert.rejects(read('order.json', content), /line 1: .*give "as": "body" or "lines"/);
  });

  it('is offered in the forms that suit it', async () => {
    const forms = async (name, content) =>
      (await bodyForms({ file: write(name, content) }, [folder], signal)).map(({ value }) =>
        Object.values(value).join(),
      );
    assert.deepEqual(await forms('a.json', '{"id":1}\n'), ['body,false', 'body,true', 'body']);
    assert.deepEqual(await forms('a.jsonl', '{"id":1}\n{"id":2}'), [
      'lines,false',
      'lines,true',
      'lines',
      'body,false',
      'body,true',
    ]);
    assert.deepEqual(await forms('huge.json', `{"a":[${'1,'.repeat(200_000)}1]}`), ['body,false', 'body,true']);
    assert.deepEqual(await forms('a.bin', Buffer.of(8, 1)), ['body,true']);
    assert.deepEqual(await forms('old.json', '{"body":{"text":"a"}}'), ['', 'body,false', 'body,true', 'body']);
    assert.deepEqual([await forms('a.message.json', '{}'), await forms('dump', sample('journal.xml'))], [[], []]);
  });

  describe('from the tools of Artemis', () => {
    const places = (messages) => messages.slice(-3).map(({ address, origin }) => [address, origin?.queue]);

    it('goes to each queue that held it, or once to where it is redirected, and says where it failed', async () => {
      assert.deepEqual(places(await read('dump', sample('journal.xml'))).sort(), [
        ['DLQ::DLQ', 'payments'],
        ['events::billing', undefined],
        ['events::shipping', undefined],
      ]);
      const redirected = await read('dump', sample('journal.xml'), {}, { address: 'q' });
      assert.equal(redirected.filter(({ body }) => body.text === 'for both').length, 1);
    });

    it('keeps its ids and times, and loses an expiry that has passed', async () => {
      const xml = sample('consumer.xml').replace('expiration="0"', 'expiration="1"');
      const [, time, id] = /timestamp="(\d+)" type="text" user-id="([^"]+)"/.exec(xml);
      const [{ messageId, timestamp, expiration }] = await read('dump', utf16(xml));
      assert.deepEqual([messageId.value, timestamp, expiration], [`ID:${id}`, Number(time), null]);
    });

    it('reads the same in chunks of any size, with the line of each message', async () => {
      for (const xml of [sample('consumer.xml'), sample('journal.xml')]) {
        const inChunks = (size) => all(readXmlExport(xml.match(new RegExp(`[^]{1,${size}}`, 'g')), 'a', 1e6));
        const whole = await inChunks(xml.length);
        for (const size of [1, 7, 333]) assert.deepEqual(await inChunks(size), whole);
        const lines = xml.split(/\r\n?|\n/).flatMap((line, at) => (line.includes('<message id=') ? [at + 1] : []));
        assert.deepEqual(
          whole.map(({ place }) => place.line),
          lines,
        );
      }
    });

    it('keeps a text body that holds the tags which end a message', async () => {
      const inner = '<message><body><![CDATA[a < b]]></body></message>';
      for (const text of [inner, `<batch>\n${inner}\n</batch>`]) {
        const xml = sample('consumer.xml').replace(/<message><body>.*<\/message>(?=\]\]>)/, text);
        for (const size of [5, xml.length]) {
          const found = await all(readXmlExport(xml.match(new RegExp(`[^]{1,${size}}`, 'g')), 'a', 1e6));
          assert.equal(found[2].body, text);
        }
      }
    });

    it('is refused where the tool cut a body, or the file is damaged', async () => {
      const xml = sample('consumer.xml');
      for (const [content, cause] of [
        [sample('consumer-cut.xml'), /line 3: the file has only 0 of the 2,500 bytes.*"artemis data exp" does not/],
        [sample('journal.xml').replace(/(isLarge="true">\s*)<!\[CDATA\[.*/, '$1'), /has only 2,505 of the 3,505 bytes/],
        [xml.replace('</messages>', ''), /ends before <\/messages>, as when the tool was stopped/],
        [xml.slice(0, xml.indexOf('second line')), /ends before <\/body>/],
        [xml.replace('value="300"', 'value="70000"'), /line 3: the property small .*does not fit/],
        [xml.replace('type="map"', 'type="tree"'), /"type" of the message is missing or unknown/],
        [xml.replace('[AAcO', '[*AcO'), /not valid base64/],
        [xml.replace('<properties>', '<a>'.repeat(50)), /nest deeper/],
        [xml.replace('"acme"', '"&secret;"'), /line \d+: this is not valid XML: undefined entity/],
      ]) {
        await assert.rejects(read('dump.xml', content), cause);
      }
      await assert.rejects(all(readXmlExport([xml.slice(0, 900)], 'a', 500)), /longer than the limit of 500/);
    });
  });
});
