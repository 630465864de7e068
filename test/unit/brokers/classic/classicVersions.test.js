import assert from 'node:assert/strict';
import { unsupported } from '../../../../src/base/errors.ts';
import { ClassicManagement, read } from '../../../../src/brokers/classic/management.ts';
import { has, requireSupported } from '../../../../src/brokers/classic/versions.ts';

describe("Classic's releases", () => {
  it('tells an older broker the minimum, and takes an unknown one for the oldest', () => {
    for (const version of ['5.15.16', '5.9.0', '5.11.0.redhat-630187'])
      assert.throws(() => requireSupported({ version }), new RegExp(`${version}, and Queuescope needs 5.16 or later`));
    const versions = ['unknown', '5.16.0', '5.19.10', '6.0.1', '6.1.0', '6.10.0-SNAPSHOT'];
    for (const version of versions) requireSupported({ version });
    assert.deepEqual(
      versions.filter((version) => has({ version }, 'jobDestinations')),
      versions.slice(-2),
    );
  });

  it('loses only the figure whose attribute a broker lacks', async () => {
    const answer = ({ attribute }) =>
      attribute.includes('Novel')
        ? { ok: false, error: unsupported('No such attribute.') }
        : { ok: true, value: Object.fromEntries(attribute.map((name) => [name, 1])) };
    const management = new ClassicManagement({ path: '/jolokia/', bulk: async (all) => all.map(answer) }, 'broker');
    assert.deepEqual(await management.one(read('broker', ['Size', 'Novel', 'Uptime'])), { Size: 1, Uptime: 1 });
  });
});
