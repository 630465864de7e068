import assert from 'node:assert/strict';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { sharedBroker, startProxy, unique } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { pageTitled, shows } from '../../support/pages.js';

describe('the broker beside the code', () => {
  let editor, broker, proxy, orders, held, odd, consumer;
  const connect = async (...more) => {
    const managementUrl = proxy.url(broker.managementUrl);
    const connections = more.map((each) => broker.connection({ managementUrl, refreshSeconds: 3600, ...each }));
    await editor.writeConnections({ connections });
    await editor.command('queuescope.reloadConnections');
  };
  const open = async (name, text) => {
    const file =
      text === undefined ? path.join(editor.workspace, 'code', name) : await editor.writeFile(`code/${name}`, text);
    await editor.evaluate(async ({ window, Uri }, file) => void (await window.showTextDocument(Uri.file(file))), file);
  };
  /** Ours in the active editor, as "LINE TITLE". */
  const allLenses = () =>
    editor.evaluate(async ({ commands, window }) => {
      const all = await commands.executeCommand('vscode.executeCodeLensProvider', window.activeTextEditor.document.uri);
      const ours = all.filter(({ command }) => command?.command.startsWith('queuescope.'));
      return ours.map(({ range, command }) => `${range.start.line + 1} ${command.title.replace('\u00a0', ' ')}`);
    });
  // Whether the consumer of orders is yet seen to take nothing depends on the time between two readings.
  const lenses = async () =>
    (await allLenses())
      .filter((each) => !each.endsWith(' Failures'))
      .map((each) => each.replace(/ \S+ Not draining:/, ''));
  const lensesAre = (...expected) => eventually(async () => assert.deepEqual(await lenses(), expected));
  const lens = (text) => editor.page.locator('.codelens-decoration a', { hasText: text }).first();
  const ordersAt = (line) => [`${line} ${orders}: 2 messages, 1 consumer, 1 dead-lettered`, `${line} Diagnose`];
  const listener = () =>
    `class Listener {\n  @JmsListener(destination = "\${app.orders}")\n  void on() { log("${held}"); }\n}\n`;

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker('2.57')]);
    proxy = await startProxy(broker.ports.management);
    [orders, held, odd] = await Promise.all(
      ['orders', 'held', 'a&b=c 100% +é$(zap)'].map((name) => broker.newQueue(name)),
    );
    const secret = { body: 'planted body', application_properties: { region: 'planted value' } };
    await broker.deadLetter(orders, secret);
    await broker.send(orders, [secret, secret]);
    consumer = await broker.hold(orders, 0, { selector: "region = 'none'" });
    await broker.queue(held).exec('pause()');
    await editor.writeFile('code/src/main/resources/application.yml', `app:\n  orders: ${orders}\n`);
    await editor.writeFile('code/src/main/java/Listener.java', listener());
  });
  beforeEach(async () => {
    await editor.reset();
    await connect({ name: 'beside' });
  });
  after(async () => {
    await editor.reset();
    await editor.writeConnections({ connections: [] });
    await rm(path.join(editor.workspace, 'code'), { recursive: true, force: true });
    await Promise.all([consumer?.close(), proxy?.close()]);
  });

  it('shows a lens in each language, and none on a string that merely equals a name', async () => {
    for (const [name, text] of Object.entries({
      'src/main/java/Listener.java': undefined,
      'Route.kt': `val other = "${held}"\nfun configure() = from("jms:queue:${orders}")`,
      'a.ts': `const name = '${orders}';\nconnection.open_receiver({ source: { address: name } });`,
      'a.js': `// open_sender('${held}')\nconnection.open_sender('${orders}');`,
      'a.py': `import stomp\nconn.subscribe(destination="/queue/${orders}", id=1)`,
      'A.cs': `Log("${held}");\nvar link = new ReceiverLink(session, "${held}", "${orders}");`,
      'routes.xml': `<route>\n<from uri="jms:${orders}"/>\n</route>`,
      'orders.camel.yaml': `- from:\n    uri: jms:queue:${orders}\n    steps:\n      - to: log:${held}\n`,
    })) {
      await open(name, text);
      await lensesAre(...ordersAt(2));
    }
    await lens(orders).waitFor();
    await editor.screenshot('code route file');
    await open('broker.xml', `<anycast>\n<queue name="${orders}"/>\n</anycast>`);
    await lensesAre(ordersAt(2)[0]);
  });

  it('follows a placeholder into a module that is moved into the workspace whole', async () => {
    await open('src/main/java/Listener.java');
    await lensesAre(...ordersAt(2));
    const outside = await mkdtemp(`${editor.workspace}-module-`);
    await mkdir(path.join(outside, 'src/main/resources'), { recursive: true });
    await writeFile(path.join(outside, 'src/main/resources/application.properties'), `billing.in=${orders}\n`);
    await rename(outside, path.join(editor.workspace, 'code/billing'));
    await open('billing/src/main/java/Bills.java', listener().replace('app.orders', 'billing.in'));
    await lensesAre(...ordersAt(2));
  });

  it('warns of a paused and a missing queue, and sends no request while the user types', async () => {
    await open('typed.py', `c.create_receiver(conn, "${held}")\n`);
    const paused = [`1 ${held}: 0 messages, 0 consumers`, '1 $(warning) Paused: Diagnose'];
    await lensesAre(...paused);
    const before = proxy.requests;
    await editor.page.keyboard.press('Control+End');
    await editor.page.keyboard.insertText(`c.create_sender(conn, "${orders}x")`);
    await lensesAre(...paused, `2 $(warning) ${orders}x does not exist on beside. Did you mean ${orders}?`);
    assert.equal(proxy.requests, before);
  });

  it('says more on hover, opens the queue, and tells why a listener is silent', async () => {
    await open('src/main/java/Listener.java');
    await lens(orders).waitFor();
    await editor.page.locator('.view-line span span', { hasText: 'app.orders' }).first().hover();
    const hover = editor.page.locator('.monaco-hover', { hasText: '2 waiting' });
    assert.match(
      (await hover.innerText()).replace(/\s+/g, ' '),
      /selector region = 'none'.*app\.orders in code\/src\/main\/resources\/application\.yml:2/,
    );
    await lens('Diagnose').click();
    await shows(await pageTitled(editor, orders), /has a selector.* that matches none/);
    await open('src/main/java/Listener.java');
    await lens(orders).click();
    await shows(await editor.webview({ selector: 'nav.tabs' }), /planted body/);
  });

  it('says how old its stats are where nothing refreshes them, and marks them stale when a reading fails', async () => {
    const own = await startProxy(broker.ports.management);
    try {
      await connect({ name: 'manual', managementUrl: own.url(broker.managementUrl), refreshSeconds: 0 });
      await open('src/main/java/Listener.java');
      await lens('Read at').waitFor();
    } finally {
      await own.close();
    }
    await lens('Read at').click();
    await lens('Stale since').waitFor();
    assert.deepEqual((await lenses()).slice(0, 2), ordersAt(2));
  });

  it('shows production only once it is chosen in the status bar', async () => {
    await connect({ name: 'chosen', environment: 'production' });
    const before = proxy.requests;
    await open('src/main/java/Listener.java');
    await lensesAre('2 $(plug) Choose a broker');
    assert.equal(proxy.requests, before);
    await editor.page.locator('.statusbar-item', { hasText: 'No broker' }).click();
    await editor.pick('chosen');
    await lensesAre(...ordersAt(2));
    await editor.page.locator('.statusbar-item', { hasText: 'chosen · production' }).waitFor();
  });

  it('finds the code that listens on a queue and sends to it', async () => {
    const queue = await broker.newQueue('used');
    await editor.writeFile('code/uses/out.js', `\nconnection.open_sender('${queue}');\nlog('${queue}');`);
    await editor.writeFile('code/uses/in.py', `container.create_receiver(conn, "${queue}")`);
    await editor.writeFile('code/uses/node_modules/x/index.js', `connection.open_sender('${queue}');`);
    const rows = [
      { file: 'code/uses/in.py', line: 1, role: 'listens' },
      { file: 'code/uses/out.js', line: 2, role: 'sends' },
    ];
    const find = (more) => editor.command('queuescope.findUsages', { connection: 'beside', queue, ...more });
    await eventually(async () => assert.deepEqual(await find({ quiet: true }), { rows, complete: true }));
    const finding = find();
    await editor.pick('Sends');
    await finding;
    assert.match((await editor.activeText()).uri, /out\.js$/);
  });

  it('opens a copied link, and only to a connection that is configured', async () => {
    const { link } = await editor.command('queuescope.copyLink', { connection: 'beside', queue: odd });
    assert.match(link, /^vscode:\/\/queuescope\.queuescope\/open\?connection=beside&queue=[\w%.-]+$/);
    assert.equal(await editor.clipboard(), link);
    await editor.evaluate(
      ({ commands, env, Uri }, link) =>
        commands.executeCommand('vscode.open', Uri.parse(link).with({ scheme: env.uriScheme })),
      link,
    );
    await pageTitled(editor, odd);
    const elsewhere = link.replace('=beside', '=elsewhere');
    await assert.rejects(
      editor.command('queuescope.openLink', { link: elsewhere, quiet: true }),
      /"elsewhere", which this window does not have/,
    );
  });

  describe('for an assistant', () => {
    const ask = async (name, input) => {
      const text = await editor.evaluate(
        async ({ lm }, name, input) => (await lm.invokeTool(`queuescope_${name}`, { input })).content[0].value,
        name,
        input,
      );
      assert.doesNotMatch(text, /planted/);
      return JSON.parse(text);
    };

    it('lists queues, diagnoses, counts by origin and previews a route, without content and without a write', async () => {
      const { connection, rows } = await ask('listQueues', { match: orders });
      assert.deepEqual([connection, ...rows.map(({ messageCount }) => messageCount)], ['beside', 2]);
      assert.ok((await ask('diagnose', { queue: held })).findings.some(({ code }) => code === 'queue-paused'));
      const { groups } = await ask('count', { queue: 'DLQ' });
      assert.equal(groups.find(({ value }) => value?.includes(orders)).count, 1);
      assert.deepEqual((await ask('previewRoute', { message: { address: orders } })).queues, [orders]);
      assert.equal(await broker.count(orders), 2);
      const names = await editor.evaluate(({ lm }) =>
        lm.tools.map(({ name }) => name).filter((name) => /^queuescope/.test(name)),
      );
      assert.equal(names.length, 4);
    });

    it('cannot reach values through a selector or a grouping, nor pass the access rules', async () => {
      await assert.rejects(ask('count', { queue: orders, groupBy: 'region' }), /origin/);
      await assert.rejects(ask('count', { queue: orders, selector: "region LIKE 'p%'" }), /selector/);
      const name = unique('closed');
      await connect({ name, environment: 'production', access: [{ queues: '*', allow: [] }] });
      await assert.rejects(ask('count', { queue: orders }), /"connection" is missing/);
      await assert.rejects(ask('count', { connection: name, queue: orders }), /access rules/);
    });
  });
});
