import assert from 'node:assert/strict';
import { Broker } from '../../support/broker.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { pageTitled, press, shows } from '../../support/pages.js';

describe('the lab, from the installed extension', () => {
  let editor;
  before(async function () {
    this.timeout(editorStartMs);
    editor = await sharedEditor();
    await editor.writeConnections({ connections: [] });
  });
  beforeEach(() => editor.reset());
  after(() => editor?.command('queuescope.stopLab'));

  const running = () => editor.notification('The lab is running', undefined, 100_000);
  const labRow = () => editor.row(/^Lab\b/);
  const gone = (broker) => eventually(() => assert.rejects(broker.read('Version'), /fetch failed/));

  async function start() {
    await editor.palette('Queuescope: Start Lab');
    await running();
    await editor.command('queuescope.copyLabLogin');
    const { managementUrl, user, password } = JSON.parse(await editor.clipboard());
    return new Broker({ managementUrl, user, password, name: 'shop' });
  }

  it('starts, shows in the tree, resets and stops', async () => {
    const broker = await start();
    await labRow().waitFor();
    await editor.screenshot('lab started');
    assert.equal(await broker.queue('DLQ').exec('removeAllMessages()'), 115);

    await editor.reset();
    await editor.palette('Queuescope: Reset Lab');
    await running();
    assert.equal(await broker.count('DLQ'), 115);

    await editor.palette('Queuescope: Stop Lab');
    await labRow().waitFor({ state: 'detached' });
    await gone(broker);
  });

  it('is started and shown by the steps of the walkthrough', async () => {
    const step = async (title, button) => {
      await editor.reset();
      await editor.palette('Queuescope: Get Started');
      const found = editor.page.locator('.getting-started-step', { hasText: title });
      await found.locator('.step-title').click();
      await found.getByRole('button', { name: button, exact: true }).click();
    };
    await step('Start the lab', 'Start Lab');
    await running();
    await editor.screenshot('walkthrough');
    await step('Read a queue', 'Open orders');
    await shows(await pageTitled(editor, 'orders'), /1–25 of/);
    await step('Learn why a listener is silent', 'Diagnose shipping');
    await shows(await pageTitled(editor, 'shipping'), /selector/);
    await step('Learn why messages fail', 'Find the Causes');
    await shows(await pageTitled(editor, 'DLQ'), /115 messages in 6 groups/);
    await step('Retry one cause', 'Open the Failures');
    await press(await pageTitled(editor, 'DLQ'), 'Retry…');
    await editor.pick('Retry every message of this failure');
    assert.match(await editor.modal(), /Retry 62 messages/);
    await editor.modal('Retry');
    await editor.openView();
    await editor.row(/^DLQ, 53/).waitFor();
    await editor.palette('Queuescope: Stop Lab');
    await labRow().waitFor({ state: 'detached' });
  });

  it('starts with ActiveMQ Classic, whose dead letters the walkthrough opens', async () => {
    await editor.palette('Queuescope: Start Lab with ActiveMQ Classic');
    await running();
    await editor.openView();
    await editor.row(/^ActiveMQ\.DLQ, 11\d · dead letters/).waitFor();
    await editor.command('queuescope.showInLab', { deadLetters: true, triage: true });
    await shows(await pageTitled(editor, 'ActiveMQ.DLQ'), /111 messages in 5 groups/);
    await editor.palette('Queuescope: Stop Lab');
    await labRow().waitFor({ state: 'detached' });
  });

  it('adds no connection when its start is cancelled', async () => {
    const started = editor.command('queuescope.startLab');
    await editor.notification('Starting the lab', 'Cancel');
    await started;
    await editor.command('queuescope.copyLabLogin');
    await editor.notification('The lab is not running');
    assert.equal(await labRow().count(), 0);
  });

  it('ends when its window reloads', async () => {
    const broker = await start();
    await editor.reload();
    await gone(broker);
  });
});
