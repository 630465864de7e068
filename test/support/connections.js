import { readConnectionFile } from '../../src/model/connection/connectionFile.ts';
import { readDeclarations } from '../../src/model/connection/declarations.ts';
import { cancelled } from '../../src/base/errors.ts';
import { ConnectionRegistry } from '../../src/engine/connections/registry.ts';
import { Sessions } from '../../src/engine/connections/sessions.ts';

function memoryDamageLog() {
  const entries = new Map();
  return {
    reasonFor: (broker, queue) => entries.get(`${broker} ${queue}`),
    record: (broker, queue, reason) => void entries.set(`${broker} ${queue}`, reason),
    mayConvert: () => false,
    verdictOn: (port) => entries.get(port),
    recordVerdict: (port, verdict) => void entries.set(port, verdict),
  };
}

/**
 * What connections need of the editor, with secrets and state in memory. `options.answers` scripts the prompts in order
 * (text for a question, a boolean for a consent); one past them is dismissed. `asked` records each prompt.
 * Other options: personal, variables, secrets, state, folder, timeoutMs, proxy, dialledFrom.
 */
export function memoryHost(options = {}) {
  const { answers = [], secrets = new Map(), state = new Map(), variables = {}, folder = process.cwd() } = options;
  const { timeoutMs = 30000, proxy, dialledFrom } = options;
  const asked = [];
  const logged = [];
  const answer = async (question) => {
    asked.push(question);
    if (answers.length === 0) throw cancelled();
    return answers.shift();
  };
  const host = {
    secrets: {
      get: async (key) => secrets.get(key),
      store: async (key, value) => void secrets.set(key, value),
      delete: async (key) => void secrets.delete(key),
    },
    state: { get: (key) => state.get(key), update: async (key, value) => void state.set(key, value) },
    prompts: { ask: ({ prompt }) => answer(prompt), allow: answer },
    variables,
    network: () => ({ timeoutMs, proxy, dialledFrom }),
    log: { info: (line) => logged.push(line), warn: (line) => logged.push(line) },
  };
  const loadInto = (registry, content, personal = options.personal ?? {}) => {
    const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
    registry.load({
      personal: readDeclarations(personal, 'personal'),
      shared: [{ folder: { name: 'workspace', path: folder }, declarations: readConnectionFile(Buffer.from(text)) }],
      refreshSeconds: 10,
    });
  };
  return { host, loadInto, answers, asked, secrets, state, logged };
}

/** The connection stack alone, over a connection file given as an object or as text. Call `dispose()` at the end. */
export function connectionsFor(file, drivers, harm = memoryDamageLog(), options = {}) {
  const { host, loadInto, ...recorded } = memoryHost(options);
  const registry = new ConnectionRegistry(host.variables);
  const sessions = new Sessions(registry, host, drivers, () => harm);
  const test = (profile, caller) => sessions.test(profile, caller);
  const load = (content, personal) => loadInto(registry, content, personal);
  load(file);
  return { registry, sessions, test, ...recorded, host, load, dispose: () => sessions.dispose() };
}
