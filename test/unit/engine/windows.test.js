import assert from 'node:assert/strict';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { mock } from 'node:test';
import { pathWithin } from '../../../src/base/paths.ts';
import { placeInWorkspace } from '../../../src/engine/exportFile.ts';
import { Exporting } from '../../../src/features/search/thread/exporting.ts';
import { workspaceFile } from '../../../src/features/send/files/workspaceFile.ts';
import { decodeMessage } from '../../../src/transport/amqp/codec/index.ts';
import { connectionsFor } from '../../support/connections.js';
import { scratchFolder } from '../../support/paths.js';
import { scanner } from '../../support/scanner.js';

/** Runs `work` with Windows' paths, on a drive where `realpath` gives a capital letter, or fails as some shares do. */
async function onWindows(work, { resolves = true } = {}) {
  const usual = { ...path };
  const { resolve, relative, join, dirname, basename, isAbsolute, sep } = path.win32;
  Object.assign(path, { resolve, relative, join, dirname, basename, isAbsolute, sep });
  const mocks = [
    mock.method(fs.promises, 'realpath', async (file) => {
      if (!resolves) throw Object.assign(new Error('EISDIR'), { code: 'EISDIR' });
      return file[0].toUpperCase() + resolve(file).slice(1);
    }),
    mock.method(fs.promises, 'stat', async () => ({ isFile: () => true, size: 1 })),
  ];
  syncBuiltinESMExports();
  try {
    return await work();
  } finally {
    Object.assign(path, usual);
    for (const each of mocks) each.mock.restore();
    syncBuiltinESMExports();
  }
}

describe('on Windows', () => {
  it('a connection keeps its stored id, its password and its consent, however its folder is spelt', async () => {
    const connect = async () => ({ identify: async () => ({ id: 'one', role: 'active' }), close: async () => {} });
    const entry = { name: 'a', managementUrl: 'https://mq.test', user: '${env:WHO}', tls: { ca: 'certs\\ca.pem' } };
    const shared = { secrets: new Map(), state: new Map(), variables: { WHO: 'u' }, answers: [true, 'secret'] };
    for (const folder of ['c:\\work\\shop', 'C:\\work\\shop', 'C:/work/shop']) {
      const stack = connectionsFor({ connections: [entry] }, [{ kind: 'artemis', connect }], undefined, {
        ...shared,
        folder,
      });
      const profile = stack.registry.byId('shared:c:\\work\\shop:a');
      const caller = { signal: new AbortController().signal, interactive: true };
      const { endpoint } = await onWindows(() =>
        stack.sessions.use(profile, undefined, caller, async (session) => session),
      );
      assert.deepEqual([endpoint.login.password, endpoint.tls.ca], ['secret', 'c:\\work\\shop\\certs\\ca.pem']);
      stack.dispose();
    }
  });

  it('a file is inside the workspace whatever the case of its drive, and a neighbour or another drive is not', async () => {
    const folders = ['c:\\work\\shop'];
    const outside = ['C:\\work\\shop2\\a.json', 'd:\\work\\shop\\a.json', '..\\a.json'];
    for (const resolves of [true, false]) {
      await onWindows(
        async () => {
          for (const name of ['C:\\work\\shop\\out\\a.json', 'c:/work/shop/out/a.json', 'out\\a.json']) {
            assert.match(await placeInWorkspace(name, folders), /^c:\\work\\shop\\out\\a\.json$/i);
            if (resolves) assert.equal((await workspaceFile(name, folders)).path, 'C:\\work\\shop\\out\\a.json');
          }
          for (const name of outside) {
            await assert.rejects(placeInWorkspace(name, folders), /outside the workspace/);
            await assert.rejects(workspaceFile(name, folders), /outside the workspace/);
          }
          assert.equal(pathWithin(folders[0], 'C:\\Work\\shop\\certs\\trust.jks'), 'certs/trust.jks');
          assert.equal(pathWithin(folders[0], outside[1]), undefined);
        },
        { resolves },
      );
    }
  });

  it('the scan thread adds to an export that a scanner holds for a moment', async () => {
    const folder = await scratchFolder('held');
    const file = path.join(folder, 'draft');
    fs.writeFileSync(file, '');
    const exporting = new Exporting(
      { file, queue: 'q', profile: { masking: [], access: [] } },
      { originOf: () => null },
    );
    exporting.visit({ message: { ...decodeMessage(new Uint8Array()), body: { kind: 'text', text: 'whole' } } }, {});
    const scanning = scanner([folder]);
    try {
      exporting.flush();
    } finally {
      scanning.stop();
    }
    assert.deepEqual(scanning.held, [`open ${file}`]);
    assert.match(fs.readFileSync(file, 'utf8'), /whole/);
  });
});
