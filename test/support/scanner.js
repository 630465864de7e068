/** What a virus scanner does to a program on Windows. */
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { mock } from 'node:test';

const codes = { open: 'EBUSY', readFile: 'EBUSY', writeFile: 'EBUSY', appendFile: 'EBUSY', truncate: 'EBUSY' };
const calls = [...Object.keys(codes), 'rename', 'link', 'rm', 'rmdir', 'unlink', 'mkdir'];

/**
 * Fails every other call on each path under `folders`, and every call that `forever(call, path)` picks.
 * `held` lists them as "call path". Call `stop()` afterwards.
 */
export function scanner(folders, forever = () => false) {
  const held = [];
  const holding = new Set();
  const check = (call, path) => {
    const what = `${call} ${path}`;
    if (!folders.some((folder) => String(path).startsWith(folder))) return;
    if (holding.delete(what) && !forever(call, path)) return;
    holding.add(what);
    held.push(what);
    const code = codes[call] ?? 'EPERM';
    throw Object.assign(new Error(`${code}: ${what}`), { code });
  };
  const replace = (object, name, wrap) => mock.method(object, name, wrap(object[name]));
  const mocks = [
    ...calls.map((call) =>
      replace(
        fs.promises,
        call,
        (real) =>
          async (path, ...rest) => (check(call, path), real(path, ...rest)),
      ),
    ),
    replace(
      fs,
      'openSync',
      (real) =>
        (path, ...rest) => (check('open', path), real(path, ...rest)),
    ),
  ];
  syncBuiltinESMExports();
  return {
    held,
    stop() {
      for (const each of mocks) each.mock.restore();
      syncBuiltinESMExports();
    },
  };
}
