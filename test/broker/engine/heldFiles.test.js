import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scanner } from '../../support/scanner.js';
import { buildWorker } from '../../support/workerBundle.js';
import { assertReport, bodies, filledQueue, names, numbered, writingOn } from '../../support/writes.js';

describe('while a virus scanner holds each file for a moment', () => {
  let broker, product, scanning;
  before(buildWorker);
  writingOn('2.57', (...given) => ([broker, product] = given));
  afterEach(() => scanning?.stop());
  const lines = (name) => readFileSync(join(product.folder, name), 'utf8').trim().split('\n').length;

  it('a purge, the export of its safety copy and its restore go on', async () => {
    const queue = await filledQueue(broker, numbered(20));
    scanning = scanner([product.storage, product.folder]);
    const purge = await product.write('purge', { queue });
    assertReport(purge, { status: 'completed', done: 20, safetyCopy: true });
    await product.run('exportSafetyCopy', { job: purge.id, file: 'copy.messages.jsonl' });
    assertReport(await product.write('restore', { job: purge.id }), { status: 'completed', done: 20 });
    assert.deepEqual([await bodies(broker, queue), lines('copy.messages.jsonl')], [names(20), 20]);
    const { entries } = await product.engine.audit.read();
    assert.ok(entries.some(({ action }) => action === 'restore'));
    for (const held of [
      /rename .*job\.json/,
      /open .*journal/,
      /open .*messages\.bin/,
      /mkdir .*\.lock/,
      /rmdir .*\.lock/,
    ])
      assert.match(scanning.held.join('\n'), held);
    const left = readdirSync(product.storage, { recursive: true });
    assert.deepEqual(
      left.filter((name) => /\.(partial|lock)$/.test(name)),
      [],
    );
  });

  it('an export gets its name, or is kept and named where the file stays held', async () => {
    const queue = await filledQueue(broker, numbered(20));
    scanning = scanner([product.folder], (call, path) => call === 'rename' && path.includes('open'));
    await product.run('export', { queue, file: 'out.messages.jsonl' });
    assert.deepEqual([readdirSync(product.folder), lines('out.messages.jsonl')], [['out.messages.jsonl'], 20]);
    const { message } = await product.run('export', { queue, file: 'open.messages.jsonl' }).catch((error) => error);
    assert.equal(lines(/is kept as .*(open\.messages\S+partial)/.exec(message)[1]), 20);
  });
});
