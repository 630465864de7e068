import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { sharedBroker } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { inspect, openTab, pageTitled, press, shows } from '../../support/pages.js';
import { withDeadLetters } from '../../support/writes.js';

const source = `package com.shop;

import org.springframework.jms.annotation.JmsListener;

class PaymentGateway {
  @JmsListener(destination = "QUEUE")
  void charge(String order) {
    throw new GatewayException(order);
  }
}
`;

describe('the Failures tab', () => {
  let editor, queue, dlq, file;
  const order = (n, more) => JSON.stringify({ order: `A-${4000 + n}`, currency: n % 3 ? 'EUR' : 'USD', ...more });
  const traceOf = (n) =>
    n % 2
      ? `com.shop.GatewayException: The card network did not authorise order A-${4000 + n} within 3000 ms\n\tat com.shop.PaymentGateway.charge(PaymentGateway.java:8)\n\tat org.springframework.jms.listener.adapter.MessagingMessageListenerAdapter.invokeHandler(MessagingMessageListenerAdapter.java:110)`
      : n % 10 === 0 &&
        `Traceback (most recent call last):\n  File "/app/tax.py", line 31, in rate_for\nKeyError: 'zone ${n}'`;
  const letter = (n) => ({
    message_id: `order-${n}`,
    creation_time: new Date(Date.now() - (traceOf(n) ? ((400 - n) / 400) ** 3 * 40 : (400 - n) / 2) * 60_000),
    application_properties: traceOf(n) ? { stackTrace: traceOf(n) } : {},
    body: order(n, n % 10 > 2 && n % 2 === 0 && { currency: 'CHF' }),
  });

  before(async function () {
    this.timeout(editorStartMs);
    const broker = await sharedBroker();
    editor = await sharedEditor();
    ({ queue, dlq } = await withDeadLetters(
      broker,
      Array.from({ length: 400 }, (_, n) => letter(n)),
    ));
    await broker.send(
      queue,
      Array.from({ length: 200 }, (_, n) => ({ body: order(n) })),
    );
    file = await editor.writeFile('pay/src/main/java/com/shop/PaymentGateway.java', source.replace('QUEUE', queue));
    await editor.writeConnections({ connections: [broker.connection({ name: 'shop', environment: 'development' })] });
    await editor.openView();
    await eventually(() => editor.command('queuescope.count', { connection: 'shop', queue, quiet: true }));
  });
  beforeEach(() => editor.reset());
  after(async () => {
    await editor?.writeConnections({ connections: [] });
    if (file) await rm(file);
  });

  it('goes from a pile to its causes, the line of code, a group and its retry', async () => {
    await editor.command('queuescope.browse', { connection: 'shop', queue: dlq });
    const page = await pageTitled(editor, dlq);
    await openTab(page, 'Failures');
    await press(page, 'Find the Causes');
    await shows(page, /400 messages in 4 groups/, /\$\.currency = CHF/, /none of the 200 waiting/);
    await page.getByRole('button', { name: 'PaymentGateway.java:8' }).click();
    await eventually(async () => assert.match((await editor.activeText()).text, /class PaymentGateway/));
    await inspect(editor, 'failures beside code', page);
    await page.getByRole('link', { name: 'GatewayException' }).click();
    await shows(page, /Sample trace/, /Its messages that still wait/);
    await inspect(editor, 'one failure', page);
    await press(page, 'Retry…');
    await editor.pick('Retry every message of this failure');
    await editor.modal('Retry');
    await (await sharedBroker()).waitForCount(dlq, 200);

    await editor.reset();
    await editor.evaluate(
      (vscode, path) => vscode.window.showTextDocument(vscode.Uri.file(path)).then(() => null),
      file,
    );
    await editor.page.locator('.codelens-decoration a', { hasText: 'Failures' }).click();
    await shows(await pageTitled(editor, dlq), /200 matching messages in \d groups/);
  });
});
