import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import http from 'node:http';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { eventually, sharedBroker } from '../../support/brokers.js';
import { commandLineFor, program } from '../../support/commandLine.js';
import { productFor } from '../../support/product.js';

describe('the command line', () => {
  let broker, cli, file;
  const [dev, prod] = ['dev', 'prod'].map((name) => ['--connection', name]);
  const filled = async (count, more) => {
    const queue = await broker.newQueue('cli');
    const messages = Array.from({ length: count }, (_, n) => ({ message_id: `m${n}`, body: `order ${n}`, ...more }));
    await broker.send(queue, messages);
    return queue;
  };
  const fails = async (running, status, pattern) => {
    const ended = await running;
    assert.match(ended.err, pattern);
    assert.deepEqual([ended.status, ended.out], [status, '']);
    return ended;
  };
  const linesOf = ({ out }) => out.split('\n').slice(0, -1).map(JSON.parse);

  before(async () => {
    broker = await sharedBroker('2.57');
    file = {
      connections: [
        broker.connection({ name: 'dev', environment: 'dev', refreshSeconds: 1 }),
        broker.connection({ name: 'prod', environment: 'prod' }),
        broker.connection({ name: 'locked', readOnly: true, access: [{ queues: '*', allow: ['browse'] }] }),
        broker.connection({ name: 'asked', password: undefined }),
        broker.connection({ name: 'variable', password: '${env:SHOP_PASSWORD}' }),
        { name: 'far', managementUrl: 'http://broker.invalid:8161', user: 'ops', password: '${env:SHOP_PASSWORD}' },
      ],
    };
    cli = await commandLineFor(file);
  });
  after(() => cli.dispose());

  it('helps, suggests, and ends with 2 for wrong usage', async () => {
    const [all, one] = await Promise.all([cli.run('--help'), cli.run('retry', '--help')]);
    for (const word of ['list-queues', 'edit-and-resend', 'wait', 'worker', 'mcp', 'Examples:'])
      assert.ok(all.out.includes(word), word);
    assert.match(one.out, /--rate-per-second <n>[^]*--at-most[^]*queuescope retry --connection dev --queue DLQ/);
    await fails(cli.run('list-queus'), 2, /Did you mean list-queues/);
    await fails(cli.run('purge', ...dev, '--queue', 'a', '--dryrun'), 2, /Did you mean --dry-run/);
    await fails(cli.run('browse', ...dev), 2, /flag --queue is missing/);
    await fails(cli.run('list-queues'), 2, /--connection is missing. The connections are dev, prod/);
    const { err } = await fails(cli.run('list-queues', ...dev, '--password=hunter2'), 2, /never an argument/);
    assert.doesNotMatch(err, /hunter2/);
    await fails(cli.run('list-queues', '--connection', 'dve'), 1, /Did you mean "dev"/);
  });

  it('finds the connection file above the working folder, or where --config says', async () => {
    const queue = await filled(2);
    await cli.write('src/main/a.txt', '');
    await cli.write('../other.json', `\ufeff${JSON.stringify({ version: 1, connections: [file.connections[0]] })}\r\n`);
    const { status, out } = await cli.run('list-queues', ...dev, { cwd: path.join(cli.folder, 'src/main') });
    assert.equal(status, 0);
    assert.match(out, /^NAME +ADDRESS +ROUTING TYPE +MESSAGES/);
    assert.match(out, new RegExp(`^${queue} +${queue} +anycast +2 +0 +0 +0 +no$`, 'm'));
    assert.equal((await cli.json('count', '--queue', queue, '--config', 'other.json', { cwd: cli.home })).count, 2);
    await fails(cli.run('list-queues', { cwd: cli.home }), 1, /no \.vscode\/queuescope\.json in .* --config/);
  });

  it("prints none of a broker's escapes, and keeps them exact in JSON", async () => {
    const hostile = 'a\x1b]0;title\x07\x9b2J\u202eb';
    const queue = await filled(1, { message_id: hostile, body: hostile });
    const { rows } = await cli.json('browse', ...dev, '--queue', queue);
    const on = [...dev, '--queue', queue];
    const runs = await Promise.all([
      cli.run('browse', ...on),
      cli.run('delete', ...on, '--refs', rows[0].ref, '--reason', 'x'),
      cli.run('open-message', ...on, '--ref', rows[0].ref),
      cli.run('export', ...on, '--file', '-'),
    ]);
    for (const { out, err } of runs) assert.doesNotMatch((out + err).replaceAll('\n', ''), /[\p{Cc}\u202e]/u);
    for (const { out } of runs.slice(2)) assert.deepEqual(JSON.parse(out).body, { text: hostile });
  });

  it('takes the ref of one call in the next, and keeps its content in no readable file', async () => {
    const [queue, target] = [await filled(3, { application_properties: { tenant: 'acme-secret' } }), await filled(0)];
    const { hits } = await cli.json('search', ...dev, '--queues', queue, '--term', 'order 1');
    assert.equal(hits[0].summary, 'order 1');
    const folder = path.join(cli.storage, 'refs');
    for (const name of await readdir(folder))
      assert.doesNotMatch(await readFile(path.join(folder, name), 'latin1'), /acme-secret|order 1/);
    const report = await cli.json(
      'move',
      ...dev,
      '--queue',
      queue,
      '--refs',
      hits[0].ref,
      '--target',
      target,
      '--reason',
      'x',
      '--yes',
    );
    assert.equal(report.done, 1);
    assert.deepEqual(
      (await broker.browse(target)).map(({ body }) => body),
      ['order 1'],
    );
    await fails(cli.run('open-message', ...dev, '--queue', queue, '--ref', 'made-up'), 1, /expired or is unknown/);
  });

  it('follows a message, and retries by a property in steps', async () => {
    const target = await filled(0);
    const queue = await filled(1, { message_id: 'cli-followed', application_properties: { from: `jms:${target}` } });
    const { status, out } = await cli.run('follow', ...dev, '--term', 'cli-followed', '--queues', queue);
    assert.equal(status, 0);
    assert.match(out, new RegExp(`${queue} .*waiting +has the term +order 0`));
    const flags = ['--queue', queue, '--all', '--in-steps', '--origin-property', 'from', '--reason', 'x', '--yes'];
    const [report] = await Promise.all([cli.json('retry', ...dev, ...flags), broker.consume(target, 1)]);
    assert.deepEqual(
      [report.status, report.notes],
      ['completed', ['The first message left the queue and did not come back.']],
    );
  });

  it('ends with 3 for a partial answer, and says why', async () => {
    const { status, out, err } = await cli.run(
      'search',
      ...dev,
      '--queues',
      await filled(30),
      '--term',
      'none',
      '--max-scanned',
      5,
      '--json',
    );
    assert.deepEqual([status, JSON.parse(out).complete], [3, false]);
    assert.match(err, /This answer is partial\. \S/);
  });

  it('refuses a write that nobody confirmed, or that is over its bound or against a policy', async () => {
    const queue = await filled(5);
    const purge = (...words) => cli.run('purge', '--queue', queue, ...words);
    const why = ['--reason', 'test data', '--change-reference', 'CHG-1'];
    await fails(purge(...dev, ...why), 1, /Purge 5 messages from[^]*Add --yes/);
    await fails(cli.run('pause', ...dev, '--queue', queue), 1, /Add --yes/);
    await fails(purge(...dev, '--yes', '--reason', 'x', '--at-most', 4), 1, /would touch 5 messages, and at most 4/);
    await fails(purge(...prod, '--yes', '--at-most', 5), 1, /Give --reason and --change-reference/);
    await fails(purge(...prod, '--yes', ...why), 1, /Give --at-most/);
    await fails(purge('--connection', 'locked', '--yes', ...why, '--at-most', 5), 1, /read-only/);
    const later = ['--at', new Date(Date.now() + 3_600_000).toISOString()];
    await fails(
      cli.run('delete', ...dev, '--queue', queue, '--selector', 'n > 1', ...later, ...why, '--yes', '--at-most', 5),
      1,
      /--limit/,
    );
    assert.deepEqual([await broker.count(queue), await broker.queue(queue).read('Paused')], [5, false]);
    const { status, out, err } = await purge(...prod, '--yes', ...why, '--at-most', 5);
    assert.match(err, /Purge 5 messages from .* on "prod"[^]*confirmed by --yes/);
    assert.match(out, /Completed: 5 [^]*To undo: queuescope restore --job \d/);
    assert.deepEqual([status, await broker.count(queue)], [0, 0]);
  });

  it('asks on a terminal: a hidden password, a reason, the name and the confirmation', async () => {
    const queue = await filled(2);
    const login = cli.inTerminal('count', '--connection', 'asked', '--queue', queue);
    await login.answer(/Password of/, broker.password);
    const counted = await login.ended;
    assert.equal(counted.status, 0, counted.out);
    assert.ok(!counted.out.includes(broker.password) && counted.out.includes('\x1b[2mcount'));

    for (const [answer, status, left] of [
      ['', 1, 2],
      ['y', 0, 0],
    ]) {
      const purge = cli.inTerminal('purge', ...prod, '--queue', queue, '--change-reference', 'CHG-1');
      await purge.answer(/Why\?/, 'test data');
      await purge.answer(/to go on/, queue);
      await purge.answer(/Purge 2 messages[^]*Which one/, answer);
      assert.deepEqual([(await purge.ended).status, await broker.count(queue)], [status, left]);
    }
  });

  it('takes a password from a variable, and sends it to another host only with consent', async () => {
    const env = { SHOP_PASSWORD: broker.password };
    assert.ok((await cli.json('list-queues', '--connection', 'variable', { env })).complete);
    await fails(cli.run('list-queues', '--connection', 'variable'), 1, /SHOP_PASSWORD/);
    await fails(cli.run('list-queues', '--connection', 'asked'), 1, /needs the password.*\$\{env:NAME\}/);
    const asked = [];
    const proxy = http.createServer((request, reply) => (asked.push(request.url), reply.writeHead(502).end()));
    proxy.on('connect', (request, socket) => (asked.push(request.url), socket.end('HTTP/1.1 502 No\r\n\r\n')));
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const far = (...words) =>
      cli.run('list-queues', '--connection', 'far', ...words, {
        env: { ...env, http_proxy: `http://127.0.0.1:${proxy.address().port}` },
      });
    try {
      await fails(far('--yes', '--allow-host', 'other.invalid'), 1, /consent.*add --allow-host broker\.invalid/);
      const move = [
        'move',
        ...dev,
        '--queue',
        'q',
        '--all',
        '--target-connection',
        'far',
        '--target',
        'q',
        '--reason',
        'r',
      ];
      const proxied = { ...env, http_proxy: `http://127.0.0.1:${proxy.address().port}` };
      await fails(
        cli.run(...move, '--yes', { env: proxied }),
        1,
        /"far" needs your consent.*--allow-host broker\.invalid/,
      );
      assert.deepEqual(asked, []);
      await far('--allow-host', 'broker.invalid');
      assert.match(asked[0], /broker\.invalid/);
    } finally {
      proxy.close();
    }
  });

  it('pipes an export into a send, and ends quietly when its reader leaves', async () => {
    const [queue, copy] = [await filled(200, { body: 'x'.repeat(2000) }), await filled(0)];
    const exported = await cli.run('export', ...dev, '--queue', queue, '--file', '-');
    assert.equal(
      (await cli.json('send', ...dev, '--queue', copy, '--file', '-', '--yes', { input: exported.out })).done,
      200,
    );
    await cli.write('../outside.txt', 'one\ntwo\n');
    await cli.json('send', ...dev, '--queue', copy, '--file', '../outside.txt', '--as', 'lines', '--yes');
    assert.equal(await broker.count(copy), 202);
    const head = cli.start('export', ...dev, '--queue', queue, '--file', '-');
    head.child.stdout.once('data', () => head.child.stdout.destroy());
    const { status, err } = await head.ended;
    assert.deepEqual([status, err], [0, '']);
  });

  it('cancels a job at Ctrl-C, which the editor then shows, resumes and restores', async () => {
    const queue = await filled(40);
    const running = cli.start(
      'delete',
      ...dev,
      '--queue',
      queue,
      '--all',
      '--reason',
      'x',
      '--rate-per-second',
      2,
      '--yes',
      '--json',
    );
    await eventually(async () => assert.ok((await broker.count(queue)) < 40));
    running.child.kill('SIGINT');
    const { status, out } = await running.ended;
    const report = JSON.parse(out);
    assert.deepEqual([status, report.status, await broker.count(queue)], [3, 'cancelled', 40 - report.done]);
    const editor = productFor(file, { storage: cli.storage, folder: cli.folder });
    try {
      assert.ok(
        (await editor.run('readAudit')).rows.some(({ job, outcome }) => job === report.id && outcome === 'cancelled'),
      );
      assert.equal((await editor.run('restore', { job: report.id })).done, report.done);
      assert.equal(await broker.count(queue), 40);
    } finally {
      editor.dispose();
    }
  });

  it('waits for a hit or a condition, and fails at its time-out', async () => {
    const queue = await filled(1);
    const on = [...dev, '--queue', queue];
    const waits = [
      cli.run('wait', ...on, '--term', 'shipped', '--json'),
      cli.run('wait', ...on, '--condition', 'depth', '--threshold', 2),
    ];
    await fails(cli.run('wait', ...on, '--term', 'shipped', '--timeout', 1), 1, /No message matched within 1 second/);
    await fails(
      cli.run('wait', ...dev, '--queue', 'no.such', '--condition', 'noConsumers', '--timeout', 1),
      1,
      /did not come to hold/,
    );
    await broker.send(queue, { message_id: 'late', body: 'shipped' });
    const [hit, depth] = await Promise.all(waits);
    assert.deepEqual([hit.status, JSON.parse(hit.out).hits[0].messageId, depth.status], [0, 'late', 0]);
    assert.match(depth.out, /holds 2 messages/);
    assert.deepEqual((await cli.json('list-watches')).rows, []);
  });

  it('runs watches and scheduled jobs in a worker, and prints JSON lines', async () => {
    const [queue, target] = [await filled(3), await filled(0)];
    const worker = cli.start('worker');
    await worker.saw(/Running 0 watches and 0 scheduled jobs/);
    const { id } = await cli.json('watch', ...dev, '--queue', queue, '--condition', 'depth', '--threshold', 3);
    await worker.saw(/"event":"alert"/);
    // It is refused where starting the process took so long that the time has passed.
    const job = await eventually(() => {
      const at = new Date(Date.now() + 3000).toISOString();
      return cli.json(
        'move',
        ...dev,
        '--queue',
        queue,
        '--all',
        '--target',
        target,
        '--at',
        at,
        '--reason',
        'x',
        '--yes',
      );
    });
    await worker.saw(/"event":"cleared"/);
    await worker.saw(/"event":"job"/);
    worker.child.kill('SIGTERM');
    const ended = await worker.ended;
    const events = Object.fromEntries(linesOf(ended).map((line) => [line.event, line]));
    assert.deepEqual([events.alert.queue, events.alert.connection, events.alert.condition], [queue, 'dev', 'depth']);
    assert.deepEqual([events.job.job, events.job.status, events.job.done], [job.id, 'completed', 3]);
    assert.deepEqual([ended.status, await broker.count(target)], [0, 3]);
    await cli.json('unwatch', '--watch', id);
  });

  it('tails until it is stopped, and leaves nothing on the broker', async () => {
    const queue = await filled(0);
    const tail = cli.start('tail', ...dev, '--queue', queue);
    await tail.saw(/Tailing/);
    await broker.send(queue, ['one', 'two']);
    await tail.saw(/"two"/);
    tail.child.kill('SIGINT');
    const ended = await tail.ended;
    assert.deepEqual([ended.status, linesOf(ended).map(({ body }) => body.text)], [0, ['one', 'two']]);
    assert.deepEqual([await broker.address(queue).read('AllQueueNames'), await broker.count(queue)], [[queue], 2]);
  });

  it("serves the editor's read-only tools to a model, with the same limits", async () => {
    const queue = await filled(2);
    const client = new Client({ name: 'test', version: '1' });
    const server = { command: process.execPath, args: [program, 'mcp'], cwd: cli.folder, env: { HOME: cli.home } };
    await client.connect(new StdioClientTransport(server));
    const call = (name, input) => client.callTool({ name: `queuescope_${name}`, arguments: input });
    try {
      const { contributes } = JSON.parse(await readFile(path.join(program, '../../package.json'), 'utf8'));
      const names = (tools) => tools.map(({ name }) => name);
      assert.deepEqual(names((await client.listTools()).tools), names(contributes.languageModelTools));
      const listed = await call('listQueues', { connection: 'dev', match: queue });
      assert.deepEqual(
        JSON.parse(listed.content[0].text).rows.map(({ messageCount }) => messageCount),
        [2],
      );
      for (const input of [{ connection: 'dev', selector: 'a = 1' }, { connection: 'dev', groupBy: 'tenant' }, {}])
        assert.equal((await call('count', { queue, ...input })).isError, true);
    } finally {
      await client.close();
    }
  });
});
