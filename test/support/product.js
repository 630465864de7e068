import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { drivers } from '../../src/brokers/drivers.ts';
import { createEngine } from '../../src/engine/createEngine.ts';
import { manifests } from '../../src/features/manifests.ts';
import { memoryHost } from './connections.js';
import { root } from './paths.js';

/**
 * The whole product but its screens, over a connection file given as an object or as text.
 *
 * `run(name, args, { signal })` is a quiet command on the file's first connection; `quiet: false` lets it ask.
 * `onConfirm` answers each modal, with its first button unless it is replaced, and `confirmations` records them.
 * `onAsk` answers questions for a reason or a name. `settings` holds `queuescope.*` by key, and may be changed.
 * Options: those three, `drivers`, `storage` and `state` (to share with a second product), and those of `memoryHost`.
 * `folder` is the workspace. Call `dispose()` at the end.
 */
export function productFor(file, options = {}) {
  const scratch = mkdtempSync(join(tmpdir(), 'queuescope-'));
  const { folder = join(scratch, 'workspace'), storage = join(scratch, 'storage'), settings = {} } = options;
  mkdirSync(folder, { recursive: true });
  const { host, loadInto, ...recorded } = memoryHost({ ...options, folder });
  const confirmations = [];
  const questions = [];
  const engine = createEngine(
    {
      ...host,
      storage,
      bundles: join(root, 'dist'),
      actor: 'tester',
      settings: (key) => product.settings[key],
      userSetting: (key) => options.personal?.[key],
      trustedFolders: () => [{ name: 'workspace', path: folder }],
      folders: () => [folder],
      confirm: async (confirmation) => (confirmations.push(confirmation), product.onConfirm(confirmation)),
      ask: async (question) => (questions.push(question), product.onAsk(question)),
    },
    options.drivers ?? drivers,
    manifests,
  );
  const first = () => engine.registry.list()[0];
  const product = {
    ...recorded,
    engine,
    folder,
    storage,
    settings,
    confirmations,
    questions,
    onConfirm: options.onConfirm ?? (({ buttons }) => buttons[0]),
    onAsk: options.onAsk ?? (() => undefined),
    caller: { signal: new AbortController().signal, interactive: false },
    get scope() {
      return { connection: first().id };
    },
    load: (content, personal) => loadInto(engine.registry, content, personal),
    run: (name, args = {}, { signal = product.caller.signal } = {}) =>
      engine.api.run(
        name,
        { connection: first()?.name, quiet: true, ...args },
        { signal, interactive: args.quiet === false },
      ),
    dispose: () => {
      engine.dispose();
      rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  product.load(file);
  return product;
}
