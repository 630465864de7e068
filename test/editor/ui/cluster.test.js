import { editorStartMs, sharedEditor } from '../../support/editor.js';
import { openTab, pageTitled, shows } from '../../support/pages.js';
import { startReplicatedPair } from '../../support/replicatedPair.js';

describe('a primary and its backup, in the editor', () => {
  let editor, pair;
  before(async function () {
    this.timeout(editorStartMs);
    [editor, pair] = await Promise.all([sharedEditor(), startReplicatedPair()]);
    await editor.reset();
  });
  after(async () => {
    await editor?.writeConnections({ connections: [] });
    await pair?.stop();
  });

  it('labels the backup, says what a failover would risk, and follows one', async () => {
    const { primary, nodes } = pair;
    await primary.createQueue('orders');
    await primary.send('orders', ['a', 'b']);
    const { user, password } = primary;
    await editor.writeConnections({ connections: [{ name: 'pair', user, password, nodes, refreshSeconds: 1 }] });
    await editor.openView();
    await editor.row(/^backup, backup$/).waitFor();
    await editor.row(/^primary, active$/).waitFor();
    await editor.row(/^orders, 2/).waitFor();

    await editor.command('queuescope.openBroker', { connection: 'pair' });
    const page = await pageTitled(editor, 'pair');
    await openTab(page, 'Cluster');
    await shows(page, /The backup is in sync/, /backup Backup/, /primary Active/);
    await editor.screenshot('cluster');

    await primary.kill();
    await editor.row(/^backup, active$/).waitFor({ timeout: 60_000 });
    await editor.row(/^primary, unreachable$/).waitFor();
    await editor.row(/^orders, 2/).waitFor();
    await page.getByRole('button', { name: 'Refresh' }).click();
    await shows(page, /No backup is in sync/, /backup Active/);
    await editor.screenshot('cluster after failover');
  });
});
