import assert from 'node:assert/strict';
import { sharedBroker } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { inspect, jobTitled, press, shows } from '../../support/pages.js';
import { bodies, numbered, withDeadLetters } from '../../support/writes.js';

describe('messages between brokers, in the editor', () => {
  let editor, shop, laptop;
  const run = (name, args) => editor.command(`queuescope.${name}`, { connection: 'shop', ...args });

  before(async function () {
    this.timeout(editorStartMs);
    [editor, shop, laptop] = await Promise.all([sharedEditor(), sharedBroker(), sharedBroker('2.44')]);
    await editor.reset();
  });
  after(() => editor?.writeConnections({ connections: [] }));

  it('replays a dead letter locally in one step, and moves the rest to a queue that is picked there', async () => {
    const { queue: orders, dlq } = await withDeadLetters(shop, numbered(3));
    await laptop.createQueue(dlq);
    await editor.writeConnections({
      connections: [
        shop.connection({ name: 'shop', environment: 'staging' }),
        laptop.connection({ name: 'laptop', environment: 'development' }),
      ],
    });
    const [{ ref }] = (await eventually(() => run('browse', { queue: dlq, quiet: true }))).rows;

    await run('openMessage', { queue: dlq, ref });
    const message = await editor.webview({ selector: 'pre.code' });
    await shows(message, /Replay Locally/);
    await editor.screenshot('replay locally button');
    await press(message, 'Replay Locally');
    assert.match(await editor.modal(), /Replay 1 message.*"laptop" \(development\).*leaves its environment/s);
    await editor.screenshot('replay locally confirmation');
    await editor.modal('Replay Locally');
    await shows(await jobTitled(editor, 'Replay 1 message'), /Completed/);
    assert.deepEqual(await bodies(laptop, orders), ['m0']);

    const moving = run('move', { queue: dlq, all: true, reason: 'To debug them' });
    await editor.quickInput.getByPlaceholder('Move to which queue?').waitFor();
    await editor.pickLabels();
    await editor.screenshot('move target picker');
    await editor.pick('On another connection…');
    await eventually(async () => assert.equal((await editor.pickLabels())[0], dlq));
    await editor.screenshot('move target picker elsewhere');
    await editor.pick(dlq);
    assert.match(await editor.modal(), /Move 3 messages.*There is no undo/s);
    await editor.screenshot('move elsewhere confirmation');
    await editor.modal('Move');
    await moving;
    const job = await jobTitled(editor, 'Move 3 messages');
    await shows(job, new RegExp(`Completed.*${dlq} on laptop`, 's'));
    await inspect(editor, 'move elsewhere job', job);
    assert.deepEqual([await shop.count(dlq), await laptop.count(dlq)], [0, 3]);
  });
});
