/** What the write commands do to a broker, as its fixture sees it, and what their reports say. */
import assert from 'node:assert/strict';
import { eventually } from './eventually.js';

export function writeContract(on) {
  const when = (offers, title, test) => on.offers(...offers) && it(title, test);
  const refsOf = async (queue) => (await on.rows('browse', { queue })).map(({ ref }) => ref);

  async function write(action, args, done = 1) {
    const report = await on.run(action, { reason: 'the contract', ...args });
    const { status, planned, skipped, failed, unknown, pending } = report;
    assert.deepEqual(
      { action: report.action, status, planned, done: report.done, rest: [skipped, failed, unknown, pending] },
      { action, status: 'completed', planned: done, done, rest: [0, 0, 0, 0] },
      JSON.stringify(report),
    );
    return report;
  }

  /** By the bodies where the fixture can read them, and by the depth otherwise. */
  const holds = (queue, texts) =>
    eventually(async () => {
      assert.equal(await on.fixture.depth(queue), texts.length);
      if (on.offers('bodies')) assert.deepEqual(await on.fixture.texts(queue), texts);
    });

  when(['send'], 'sends a message that arrives with its body and typed properties', async () => {
    const { queue } = await on.plant(0);
    const message = { address: queue, properties: { n: 7, rush: true }, body: { text: 'Привет' } };
    await write('send', { message: { ...message, protocol: on.fixture.sendAs }, repeat: 2 }, 2);
    await holds(queue, ['Привет', 'Привет']);
    if (on.offers('selectors')) assert.equal((await on.run('count', { queue, selector: 'n > 5 AND rush' })).count, 2);
  });

  when(['purge'], 'purges one queue after a confirmation that names it and its count, and records that', async () => {
    const [{ queue }, other] = [await on.plant(3), await on.plant(1)];
    const asked = on.product.confirmations.length;
    await write('purge', { queue, safetyCopy: on.offers('bodies') }, 3);
    const shown = JSON.stringify(on.product.confirmations.slice(asked));
    assert.equal(on.product.confirmations.length, asked + 1);
    for (const part of [on.fixture.connection.name, queue, '3 ']) assert.ok(shown.includes(part), shown);
    await holds(queue, []);
    await holds(other.queue, other.texts);
    const audited = (await on.rows('readAudit')).filter((entry) => entry.queue === queue && entry.action === 'purge');
    assert.ok(audited.some(({ outcome }) => outcome === 'completed'));
  });

  when(['purge'], 'changes nothing in a dry run, on a refusal, or through a read-only connection', async () => {
    const { queue, texts } = await on.plant(2);
    const args = { queue, reason: 'the contract', safetyCopy: false };
    assert.equal((await write('purge', { ...args, dryRun: true }, 2)).dryRun, true);
    const [declining, readOnly] = [on.productWith({}), on.productWith({ readOnly: true })];
    try {
      declining.onConfirm = () => undefined;
      assert.equal(await on.run('purge', args, declining), undefined);
      await assert.rejects(on.run('purge', args, readOnly), { kind: 'policy' });
    } finally {
      declining.dispose();
      readOnly.dispose();
    }
    await holds(queue, texts);
  });

  when(['delete'], 'deletes the chosen messages and no other', async () => {
    const { queue, texts } = await on.plant(4);
    const refs = await refsOf(queue);
    await write('delete', { queue, refs: [refs[1], refs[3]], safetyCopy: on.offers('bodies') }, 2);
    await holds(queue, [texts[0], texts[2]]);
  });

  when(['delete', 'selectors'], 'deletes the first matches of a selector, and refuses a blank one', async () => {
    const { queue, texts } = await on.plant(5);
    await assert.rejects(on.run('delete', { queue, selector: ' ', reason: 'blank' }), { kind: 'invalid-input' });
    await write('delete', { queue, selector: "kind = 'b'", limit: 2 }, 2);
    await holds(queue, [texts[0], texts[3], texts[4]]);
  });

  when(['delete', 'restore'], 'restores what it deleted from the safety copy', async () => {
    const { queue, texts } = await on.plant(2);
    const { id } = await write('delete', { queue, all: true }, 2);
    await holds(queue, []);
    await write('restore', { job: id }, 2);
    await holds(queue, texts);
  });

  when(['move'], 'moves messages in order, and refuses a missing target before it asks', async () => {
    const [{ queue, texts }, { queue: target }] = [await on.plant(3), await on.plant(0)];
    const asked = on.product.confirmations.length;
    const missing = { queue, all: true, target: `${target}.missing`, reason: 'the contract' };
    await assert.rejects(on.run('move', missing), ({ message }) => message.includes(missing.target));
    assert.equal(on.product.confirmations.length, asked);
    await write('move', { queue, all: true, limit: 2, target }, 2);
    await holds(queue, texts.slice(2));
    await holds(target, texts.slice(0, 2));
  });

  when(['resubmit'], 'resubmits a copy, and keeps the source', async () => {
    const [{ queue, texts }, { queue: target }] = [await on.plant(2), await on.plant(0)];
    await write('resubmit', { queue, refs: (await refsOf(queue)).slice(1), target });
    await holds(queue, texts);
    await holds(target, texts.slice(1));
  });

  when(['retry'], 'retries dead letters to where they failed', async () => {
    const { queue, origin } = await on.fixture.deadLetters(['a', 'b'].map((id) => ({ id, text: id })));
    await write('retry', { queue, all: true }, 2);
    await holds(queue, []);
    await holds(origin, ['a', 'b']);
  });

  when(['editAndResend'], 'resends an edited message, and removes the original', async () => {
    const [{ queue }, { queue: target }] = [await on.plant(1), await on.plant(0)];
    const [ref] = await refsOf(queue);
    const message = { ...(await on.run('openMessage', { queue, ref })), body: { text: 'edited' } };
    await write('editAndResend', { queue, ref, message, target, removeOriginal: true });
    await holds(queue, []);
    await holds(target, ['edited']);
  });

  when(['deliverNow'], 'delivers a scheduled message now', async () => {
    const { queue } = await on.plant([{ id: 'later', text: 'later', delay: 3_600_000 }]);
    await write('deliverNow', { queue, all: true });
    await holds(queue, ['later']);
    assert.deepEqual(await on.rows('listScheduled', { queue }), []);
  });

  when(['pause'], 'pauses and resumes a queue', async () => {
    const { queue } = await on.plant(0);
    for (const [action, paused] of [
      ['pause', true],
      ['resume', false],
    ]) {
      await write(action, { queue });
      assert.equal(await on.fixture.isPaused(queue), paused);
      assert.equal((await on.rows('listQueues')).find(({ name }) => name === queue).paused, paused);
    }
  });

  when(['closeConsumer'], 'closes a consumer, whose messages wait again', async () => {
    const { queue, texts } = await on.plant(2);
    const holder = await on.fixture.hold(queue, 2, {});
    try {
      const [{ id }] = await on.rows('listConsumers', { queue });
      await write('closeConsumer', { queue, consumer: id });
      assert.deepEqual(await on.rows('listConsumers', { queue }), []);
      await holds(queue, texts);
    } finally {
      await holder.close();
    }
  });

  when(['deleteQueue'], 'deletes one queue', async () => {
    const [{ queue }, other] = [await on.plant(1), await on.plant(1)];
    const report = await on.run('deleteQueue', { queue, reason: 'the contract', safetyCopy: on.offers('bodies') });
    assert.equal(report.status, 'completed', JSON.stringify(report));
    assert.deepEqual([await on.fixture.exists(queue), await on.fixture.exists(other.queue)], [false, true]);
  });

  const refusable = { purge: {}, pause: {}, deleteQueue: {}, delete: { all: true }, retry: { all: true } };
  for (const action of on.lacks.filter((name) => name in refusable)) {
    it(`refuses ${action}, which this broker lacks, before it asks`, async () => {
      const { queue, texts } = await on.plant(1);
      const asked = on.product.confirmations.length;
      await assert.rejects(on.run(action, { queue, reason: 'the contract', ...refusable[action] }), {
        kind: 'unsupported',
      });
      assert.equal(on.product.confirmations.length, asked);
      await holds(queue, texts);
    });
  }
}
