/** What makes an idle window load the product. ui/startUp.test.js has the installed extension do so. */
import assert from 'node:assert/strict';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { triggers } from '../../../src/features/triggers.ts';
import { loadWhenNeeded } from '../../../src/startup/whenNeeded.ts';
import { eventually } from '../../support/eventually.js';

const id = '20261231-100000-0123abcd';
const daysFromNow = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

describe('an idle window', () => {
  let storage;
  const write = async (name, content) => {
    const file = path.join(storage, name);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, typeof content === 'string' ? content : JSON.stringify(content));
    return file;
  };
  beforeEach(async () => (storage = await mkdtemp(path.join(tmpdir(), 'queuescope-'))));
  afterEach(() => rm(storage, { recursive: true, force: true }));

  it('loads for a file that gets a lens or Problems, and for no other', async () => {
    const files = {
      'Dates.java': [false, 'class Dates { Object f() { out.send(a, b); return Instant.from(time); } }'],
      'mail.py': [false, 'client.send("to", "text")'],
      'server.ts': [false, 'reply.send("orders");'],
      'pom.xml': [false, '<project/>'],
      'data.json': [false, '{}'],
      'Listener.java': [true, '@JmsListener(destination = "orders") void on() {}'],
      'Sender.java': [true, 'void f() { jmsTemplate.convertAndSend("orders", body); }'],
      'Orders.java': [true, 'void configure() { from("jms:orders"); }'],
      'reader.ts': [true, 'connection.open_receiver("orders");'],
      'broker.xml': [true, '<configuration/>'],
      'policies.xml': [true, '<policyEntry gcInactiveDestinations="true"/>'],
      'order.message.json': [true, '{}'],
      '.vscode/queuescope.json': [true, '{}'],
    };
    for (const [name, [expected, text]] of Object.entries(files)) {
      const document = await vscode.workspace.openTextDocument(await write(name, text));
      assert.equal(
        triggers.some((trigger) => trigger.document?.(document)),
        expected,
        name,
      );
    }
  });

  it('loads for work that goes on with no click, where it is this window’s to do', async () => {
    const isNeeded = async (watches) => {
      const window = { storage, state: new Map([['watches', watches]]), mayHave: (each) => each === 'here' };
      return (await Promise.all(triggers.map((trigger) => trigger.background?.(window)))).includes(true);
    };
    assert.equal(await isNeeded(), false);
    assert.equal(await isNeeded({ version: 1, watches: [{ connection: 'elsewhere' }] }), false);
    assert.equal(await isNeeded({ version: 1, watches: [{ connection: 'here' }] }), true);
    for (const [job, expected] of [
      [{ status: 'scheduled', connectionId: 'here' }, true],
      [{ status: 'scheduled', connectionId: 'elsewhere' }, false],
      [{ status: 'running' }, true],
      [{ status: 'interrupted', paused: ['orders'] }, true],
      [{ status: 'completed', enabled: ['orders'] }, true],
      [{ status: 'completed' }, false],
    ]) {
      await write(`jobs/${id}/job.json`, { version: 2, job });
      assert.equal(await isNeeded(), expected, JSON.stringify(job));
    }
    for (const [copy, expected] of [
      [{ createdAt: daysFromNow(-1) }, false],
      [{ createdAt: daysFromNow(-8), expiresAt: daysFromNow(1) }, false],
      [{ createdAt: daysFromNow(-8), expiresAt: daysFromNow(-1) }, true],
    ]) {
      await write(`copies/${id}/copy.json`, copy);
      assert.equal(await isNeeded(), expected, JSON.stringify(copy));
    }
  });

  it('notices a job that another window schedules', async () => {
    const setConnections = (value) =>
      vscode.workspace.getConfiguration('queuescope').update('connections', value, true);
    const before = vscode.workspace.getConfiguration('queuescope').inspect('connections').globalValue;
    await setConnections([{ name: 'mine', managementUrl: 'http://127.0.0.1:1/console/jolokia' }]);
    let [looks, loads] = [0, 0];
    const listening = loadWhenNeeded(
      { globalStorageUri: vscode.Uri.file(storage), globalState: new Map() },
      { load: async () => void loads++, onWillLoad: new vscode.EventEmitter().event },
      [...triggers.map(({ background }) => ({ background })), { background: () => void looks++ }],
    );
    try {
      await eventually(() => assert.ok(looks > 0));
      assert.equal(loads, 0);
      await write(`jobs/${id}/job.json`, { version: 2, job: { status: 'scheduled', connectionId: 'personal:mine' } });
      await write(`jobs/scheduled/${id}.json`, {});
      await eventually(() => assert.ok(loads > 0));
    } finally {
      listening.dispose();
      await setConnections(before);
    }
  });
});
