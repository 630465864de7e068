import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { Discovery } from '../../../src/features/code/discovery/discovery.ts';
import { eventually, sharedBroker } from '../../support/brokers.js';
import { memoryFiles } from '../../support/memoryFiles.js';
import { numbered, searchingProducts, startSearch } from '../../support/searching.js';
import { isWhole } from '../../../src/model/coverage.ts';

describe('a search that has met a limit', () => {
  const productOn = searchingProducts();
  afterEach(() => mock.restoreAll());

  it('keeps its place for ten minutes, and then ends with its hits and its reason', async () => {
    const broker = await sharedBroker();
    const queue = await broker.newQueue('resting');
    await broker.send(queue, numbered(3));
    const timers = mock.method(globalThis, 'setTimeout');
    const search = startSearch(productOn(broker.connection()), [queue], { term: 'body' }, { maxScanned: 2 });
    await search.settled();
    assert.equal(search.status, 'resting');
    const [elapse] = timers.mock.calls.find(({ arguments: [, ms] }) => ms === 600_000).arguments;
    elapse();
    assert.deepEqual([search.status, search.results.hits.length, isWhole(search.coverage)], ['ended', 2, false]);
    assert.match(search.stopReason, /limit of 2 messages scanned/);
  });
});

describe('dry runs', () => {
  const productOn = searchingProducts();

  it('can be run for real while they are among the newest 50', async () => {
    const broker = await sharedBroker();
    const queue = await broker.newQueue('rehearsed');
    const product = productOn(broker.connection());
    const { pipeline } = product.engine.writes;
    const rehearse = async () => (await product.run('pause', { queue, dryRun: true })).id;
    const ids = [await rehearse(), await rehearse()];
    await Promise.all(Array.from({ length: 48 }, rehearse));
    assert.equal(pipeline.canRunForReal(ids[0]), true);
    await rehearse();
    assert.deepEqual([pipeline.canRunForReal(ids[0]), pipeline.canRunForReal(ids[1])], [false, true]);
    await assert.rejects(pipeline.runForReal(ids[0], product.caller), { kind: 'not-found' });
    assert.equal(await broker.queue(queue).read('Paused'), false);
  });
});

/** writePolicy.test.js does the same for writes. */
describe('a planted password and planted content', () => {
  const productOn = searchingProducts();
  const recordsOf = (product) =>
    [
      ...readdirSync(product.storage, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')),
      JSON.stringify([product.logged, [...product.state]]),
    ].join('\n');
  const refusalOf = (running) => running.then(assert.fail, (error) => error);

  it('stay out of the log, the audit trail and stored state, through reads, searches, exports and tails', async () => {
    const broker = await sharedBroker();
    const queue = await broker.newQueue('secrets');
    const planted = { body: 'PLANTED body', group_id: 'PLANTED-group', application_properties: { card: 'PLANTED' } };
    const selector = "card = 'PLANTED'";
    const product = productOn(broker.connection());
    await product.run('startTail', { queue });
    await broker.send(queue, [{ ...planted, message_id: 'one' }]);
    const [tailed] = await eventually(async () => {
      const { rows } = await product.run('readTail', { address: queue, filter: 'PLANTED' });
      assert.equal(rows.length, 1);
      return rows;
    });
    const shown = await product.run('openTailMessage', { address: queue, ref: tailed.ref });
    assert.equal(shown.body.text, planted.body);
    await product.run('stopTail', { address: queue });
    const { rows } = await product.run('browse', { queue, selector });
    await product.run('openMessage', { queue, ref: rows[0].ref });
    const criteria = { term: 'PLANTED', payload: 'PLANTED', property: { name: 'card', value: 'PLANTED' }, selector };
    assert.equal((await product.run('search', { queues: queue, ...criteria })).hits.length, 1);
    await product.run('export', { queue, selector, file: 'out.messages.jsonl' });
    await refusalOf(product.run('search', { queues: queue, term: '(PLANTED', mode: 'regex' }));
    await refusalOf(product.run('browse', { queue, selector: "card = 'PLANTED" }));

    product.load({ connections: [broker.connection({ access: [{ queues: '*', allow: ['send'] }] })] });
    await refusalOf(product.run('search', { queues: queue, ...criteria }));
    await refusalOf(product.run('export', { queue, selector, file: 'refused.messages.jsonl' }));

    const records = await eventually(() => {
      for (const word of ['"search"', '"export"', '"refused"', /tail/i]) assert.match(recordsOf(product), RegExp(word));
      return recordsOf(product);
    });
    const basic = Buffer.from(`${broker.user}:${broker.password}`).toString('base64');
    for (const secret of ['PLANTED', broker.password, basic]) assert.ok(!records.includes(secret), secret);
  });

  it('stay out of them, and out of the error, where a login is refused', async () => {
    const broker = await sharedBroker();
    const inUrl = broker.managementUrl.replace('//', `//${broker.user}:PLANTED@`);
    for (const entry of [{}, { managementUrl: undefined }, { managementUrl: inUrl, amqpUrl: undefined }]) {
      const product = productOn(broker.connection({ password: 'PLANTED', ...entry }));
      for (const [name, args] of [['listQueues'], ['purge', { queue: broker.unique('absent'), reason: 'a test' }]]) {
        assert.doesNotMatch((await refusalOf(product.run(name, args))).message, /PLANTED/);
      }
      assert.doesNotMatch(recordsOf(product), /PLANTED/);
    }
  });

  it('stay out of the log where a configuration file cannot be read or leads to no broker', async () => {
    const { configs, workspace, log, logged } = memoryFiles({
      'a/application.yml': 'spring:\n  artemis:\n    password: "PLANTED\n  x: [PLANTED',
      'b/application.yml': 'spring:\n  artemis:\n    password: *PLANTED\n',
      'c/application.properties': 'spring.artemis.broker-url=tcp://user:PLANTED@${NO_HOST}:61616?password=PLANTED',
      'd/application.properties': 'spring.activemq.broker-url=vm://user:PLANTED@embedded?password=PLANTED',
      'e/application.properties': 'spring.artemis.broker-url=PLANTED\nspring.artemis.password=\\uPLANTED',
      'f/broker.xml': '<configuration><cluster-password>&PLANTED;</PLANTED></configuration>',
    });
    await new Discovery(configs, workspace, { list: () => [] }, log).offers();
    assert.match(logged.join('\n'), /Skipped a\/application\.yml[^]*No broker is offered for c\//);
    assert.doesNotMatch(logged.join('\n'), /PLANTED/);
  });
});
