import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { startFtl } from '../../support/ftlStandIn.js';
import { root } from '../../support/paths.js';

function live(variables) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('QUEUESCOPE_LIVE_'));
  const env = { ...Object.fromEntries(inherited), ...variables };
  return promisify(execFile)(process.execPath, ['node_modules/mocha/bin/mocha.js', 'test/live/server.test.js'], {
    cwd: root,
    env,
  });
}

describe('the suite for a user’s own server', () => {
  it('fails, saying what to set, where no server is named', async () => {
    await assert.rejects(live({ QUEUESCOPE_LIVE_KIND: 'ftl' }), /Set QUEUESCOPE_LIVE_URL/);
  });

  it('only reads the server that is named', async () => {
    const server = await startFtl();
    try {
      server.add('Q:jobs', { pending: 3 });
      server.add('orders.new', { name: 'billing' });
      server.add('orders.paid', { name: 'billing', store: 'audit' });
      const { kind, managementUrl, user, password } = server.connection();
      const { stdout } = await live({
        QUEUESCOPE_LIVE_KIND: kind,
        QUEUESCOPE_LIVE_URL: managementUrl,
        QUEUESCOPE_LIVE_USER: user,
        QUEUESCOPE_LIVE_PASSWORD: password,
      });
      assert.match(stdout, /[1-9]\d* passing/);
      assert.deepEqual([server.exchanges.length > 0, server.writes()], [true, []]);
    } finally {
      server.stop();
    }
  });
});
