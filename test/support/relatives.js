/** Follow, and retries in steps or by a property, on messages of a real Java client. Each broker's tests call these once. */
import assert from 'node:assert/strict';
import { eventually } from './eventually.js';
import { consumeWithJava, deadLetterWithJava, rejectWithJava, sendWithJava } from './javaClient.js';
import { assertReport } from './writes.js';

export const traceparent = (trace, span) => `00-${trace.repeat(32)}-${span.repeat(16)}-01`;

/** `context(file)` gives the broker, a product on it with those keys in its file, and `failing()`, which makes a `queue` with a `dlq` of its own. */
export function relatives(client, context) {
  it(`follows a message of ${client} to its copy, its replies and its trace, and reads again only where it must`, async () => {
    const { broker, product, failing } = context();
    const { queue: orders, dlq } = await failing();
    const [copies, replies, audit] = await Promise.all(
      ['copies', 'replies', 'audit'].map((name) => broker.newQueue(name)),
    );
    const send = (queue, ...messages) => sendWithJava(broker, client, queue, messages);
    const traced = (text, trace, span) => ({
      text,
      correlationId: 'batch',
      properties: { traceparent: traceparent(trace, span) },
    });
    const [id] = await deadLetterWithJava(broker, client, orders, [traced('order', 'a', '1')]);
    await broker.waitForCount(dlq, 1);
    await product.run('resubmit', { queue: dlq, all: true, target: copies, reason: 'a test' });
    const [reply] = await send(replies, { text: 'reply', correlationId: id });
    await send(audit, ...Array.from({ length: 60 }, () => traced('other', 'b', '1')));
    await send(audit, traced('span', 'a', '2'), { text: 'receipt', correlationId: reply });

    const queues = [orders, dlq, copies, replies, audit];
    const [{ ref }] = (await product.run('browse', { queue: dlq })).rows;
    const progress = [];
    const caller = { ...product.caller, onProgress: (read, total) => progress.push([read, total]) };
    const { connection } = product.scope;
    const result = await product.engine.api.run(
      'follow',
      { connectionId: connection, queue: dlq, ref, queues },
      caller,
    );
    assert.deepEqual(
      result.rows.map(({ queue, state, linkedBy, summary }) => [queue, state, linkedBy, summary]),
      [
        [dlq, 'dead letter', 'this message', 'order'],
        [copies, 'waiting', 'copy', 'order'],
        [replies, 'waiting', 'reply, by correlation id', 'reply'],
        [audit, 'waiting', 'same trace id', 'span'],
        [audit, 'waiting', `reply, by correlation id, via ${replies}`, 'receipt'],
      ],
    );
    assert.deepEqual([result.complete, result.scanned, result.total], [true, 65, 65]);
    assert.deepEqual(result.notFollowed, [{ link: 'correlation id', count: 63 }]);
    assert.deepEqual(progress.at(-1), [65 + 62, 65 + 62]);
    assert.equal((await product.run('openMessage', { queue: audit, ref: result.rows[4].ref })).body.text, 'receipt');

    const byTerm = await product.run('follow', { term: 'a'.repeat(32), queues: [dlq, replies] });
    assert.deepEqual(
      byTerm.rows.map(({ linkedBy }) => linkedBy),
      ['has the term', `reply, by correlation id, via ${dlq}`],
    );
    assert.deepEqual(await Promise.all(queues.map((queue) => broker.count(queue))), [0, 1, 1, 1, 62]);
  });

  it(`leads with the business keys of ${client}, and follows them from a body to a property`, async () => {
    const [orders, bills] = await Promise.all(['orders', 'bills'].map((name) => context().broker.newQueue(name)));
    const { broker, product } = context({
      bodies: [
        { queues: orders, keys: ['$.no'] },
        { queues: bills, keys: ['order'] },
      ],
    });
    await sendWithJava(broker, client, orders, ['{"no":"ORD-1"}']);
    await sendWithJava(
      broker,
      client,
      bills,
      ['ORD-1', 'ORD-10'].map((order) => ({ text: 'due', properties: { order } })),
    );
    const [{ ref }] = (await product.run('browse', { queue: orders })).rows;
    const { rows } = await product.run('follow', { queue: orders, ref, queues: [orders, bills] });
    assert.deepEqual(
      rows.map(({ linkedBy, summary }) => [linkedBy, summary]),
      [
        ['this message', 'ORD-1'],
        ['same key order', 'ORD-1 · due'],
      ],
    );
  });

  it(`retries messages of ${client} in steps, each after a verdict, through a failure, Cancel and Resume`, async () => {
    const { broker, product, failing } = context();
    const { queue, dlq } = await failing();
    await deadLetterWithJava(
      broker,
      client,
      queue,
      Array.from({ length: 30 }, (_, n) => `m${n}`),
    );
    await broker.waitForCount(dlq, 30);
    const running = (pattern) =>
      eventually(async () => {
        const job = (await product.run('listJobs')).rows.find(
          (each) => each.queue === dlq && each.status === 'running',
        );
        assert.match(job.activity, pattern);
        return job;
      });

    const failed = product.run('retry', { queue: dlq, all: true, inSteps: true, reason: 'a test' });
    const { id: job, done } = await running(/Waiting for a consumer on/);
    assert.equal(done, 1);
    assert.match(product.confirmations.at(-1).detail, /sends 20.*Nothing consumes from.*At 50 a second/s);
    await rejectWithJava(broker, client, queue, 1);
    assertReport(await failed, { status: 'partial', done: 1, skipped: 29 });
    assert.match((await failed).notes.join(' '), /stopped after 1 message, because its messages failed again: 1 from/);

    const cancelled = product.run('resumeJob', { job });
    await running(/Waiting for a consumer on/);
    const holder = await broker.hold(queue, 1);
    assert.equal((await running(/Waiting for the verdict on/)).done, 2);
    // Another message's failure moves every counter, and is no verdict on ours.
    await sendWithJava(broker, client, queue, ['foreign']);
    await broker.reject(queue, 1);
    holder.accept();
    await holder.close();
    await eventually(async () => assert.equal((await running(/Waiting for a consumer on/)).done, 22));
    await product.run('cancelJob', { job });
    assertReport(await cancelled, { status: 'cancelled', done: 22, skipped: 8 });
    const accept = (count) => consumeWithJava(broker, client, queue, count);
    await accept(20);

    const [report] = await Promise.all([product.run('resumeJob', { job }), accept(1).then(() => accept(7))]);
    assertReport(report, { id: job, status: 'completed', done: 30 });
    assert.match(product.confirmations.at(-1).message, /in steps/);
    assert.deepEqual([await broker.count(queue), await broker.count(dlq)], [0, 2]);
  });

  it(`retries an application's dead letters of ${client} by the property that names their queue`, async () => {
    const { broker, product } = context();
    const [dead, orders, billing] = await Promise.all(
      ['camel', 'orders', 'billing'].map((name) => broker.newQueue(name)),
    );
    const from = (endpoint) => ({ text: 'order', properties: { CamelFailureEndpoint: endpoint } });
    const good = [`jms://queue:${orders}`, `activemq://${orders}?x=y`, `queue://${billing}`, `jms:queue:${billing}`];
    const bad = ['jms://queue:secret-4471', `jms:topic:${orders}`, `direct://${orders}`, `jms:${dead}`];
    await sendWithJava(broker, client, dead, [...good.map(from), ...bad.map(from), 'bare']);
    const args = { queue: dead, all: true, reason: 'a test' };
    await assert.rejects(product.run('retry', args), /no origin.*give "originProperty": "CamelFailureEndpoint"/);

    const byEndpoint = { ...args, originProperty: 'CamelFailureEndpoint' };
    const refs = [(await product.run('browse', { queue: dead })).rows[3].ref];
    assertReport(await product.run('retry', { ...byEndpoint, all: undefined, refs }), { done: 1 });

    const report = await product.run('retry', byEndpoint);
    assertReport(report, { done: 3, skipped: 5 });
    assert.deepEqual(
      report.items.flatMap(({ reason }) => reason ?? []),
      [
        ...Array(3).fill('its CamelFailureEndpoint names no queue that exists'),
        'its origin is the queue that it is on',
        'it has no property CamelFailureEndpoint',
      ],
    );
    const { detail } = product.confirmations.at(-1);
    assert.ok(detail.includes(`named in CamelFailureEndpoint: 2 to ${orders} and 1 to ${billing}.`), detail);
    assert.doesNotMatch(JSON.stringify([report, detail]), /secret-4471/);
    assert.deepEqual(await Promise.all([orders, billing, dead].map((queue) => broker.count(queue))), [2, 2, 5]);
    await broker.consume(billing, 2);

    // The application acknowledges what fails, and sends a new message.
    await sendWithJava(broker, client, dead, Array(23).fill(from(`jms:${billing}`)));
    const stepped = product.run('retry', { ...byEndpoint, inSteps: true });
    const takes = async (count, failsAs) => {
      const consumer = await broker.hold(billing, count);
      await sendWithJava(broker, client, dead, [from(failsAs)]);
      consumer.accept();
      await consumer.close();
    };
    await takes(1, `jms:${orders}`);
    await takes(20, `jms:${billing}`);
    assertReport(await stepped, { done: 21, skipped: 7 });
    assert.match((await stepped).notes.join(' '), /new dead letters name a queue that it sent to: 1 from/);
  });
}
