import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually, sharedBroker } from '../../support/brokers.js';

describe('the commands, as another extension calls them', () => {
  let broker, queue;
  const run = (name, args) => vscode.commands.executeCommand(`queuescope.${name}`, { connection: 'shop', ...args });
  const quiet = (name, args) => run(name, { quiet: true, ...args });
  const tabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs.map(({ label }) => label));
  const connectionFile = () => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, '.vscode/queuescope.json');

  before(async () => {
    broker = await sharedBroker('2.40');
    queue = await broker.newQueue('host');
    await broker.send(queue, { message_id: 'm1', body: 'hello', application_properties: { tenant: 'acme' } });
    const file = { version: 1, connections: [broker.connection({ name: 'shop' })] };
    await vscode.workspace.fs.writeFile(connectionFile(), Buffer.from(JSON.stringify(file)));
    await eventually(() => quiet('listQueues'));
  });
  beforeEach(() => vscode.commands.executeCommand('workbench.action.closeAllEditors'));
  after(() => vscode.workspace.fs.delete(connectionFile()));

  it('give plain data and open nothing when quiet', async () => {
    const results = {
      queues: await quiet('listQueues'),
      addresses: await quiet('listAddresses'),
      page: await quiet('browse', { queue }),
      found: await quiet('search', { queues: [queue], term: 'HELLO' }),
      diagnosis: await quiet('diagnose', { queue }),
      sent: await quiet('send', { message: { address: queue, body: { text: 'more' } } }),
    };
    assert.deepEqual(JSON.parse(JSON.stringify(results)), results);
    assert.equal(results.queues.rows.find(({ name }) => name === queue).messageCount, 1);
    assert.equal(results.found.hits[0].messageId, 'm1');
    assert.equal(results.sent.status, 'completed');
    assert.equal(await broker.count(queue), 2);
    const message = await quiet('openMessage', { queue, ref: results.page.rows[0].ref });
    assert.deepEqual([message.body, message.properties], [{ text: 'hello' }, { tenant: 'acme' }]);
    assert.deepEqual(tabs(), []);
  });

  it('give the same data and open the page otherwise', async () => {
    assert.equal((await run('browse', { queue })).rows[0].messageId, 'm1');
    await eventually(() => assert.deepEqual(tabs(), [`${queue} · shop`]));
  });

  it('reject with the cause when quiet', async () => {
    await assert.rejects(quiet('browse', { queue: 'no.such' }), /no\.such does not exist/);
    await assert.rejects(quiet('browse', {}), /"queue" is missing/);
    await assert.rejects(quiet('purge', { queue, dryrun: true }), /no argument "dryrun".*dryRun/);
    await assert.rejects(quiet('listQueues', { connection: 'shp' }), /Did you mean "shop"/);
  });
});
