import { readConnectionFile } from '../../src/core/connection/connectionFile.ts';
import { readDeclarations } from '../../src/core/connection/declarations.ts';
import { cancelled } from '../../src/core/errors.ts';
import { composeConnections } from '../../src/services/connections/compose.ts';

function memoryHarmLog() {
  const entries = new Map();
  return {
    reasonFor: (broker, queue) => entries.get(`${broker} ${queue}`),
    record: (broker, queue, reason) => void entries.set(`${broker} ${queue}`, reason),
  };
}

/**
 * The product's connection stack over a connection file given as an object or as text, with secrets in memory.
 * `options.answers` scripts the prompts in order (text for a question, a boolean for a consent); one past them is
 * dismissed. `asked` records each prompt. Other options: personal, variables, secrets, folder, timeoutMs, proxy,
 * dialledFrom. Call `dispose()` at the end.
 */
export function connectionsFor(file, drivers, harm = memoryHarmLog(), options = {}) {
  const { answers = [], secrets = new Map(), variables = {}, folder = process.cwd() } = options;
  const { timeoutMs = 30000, proxy, dialledFrom } = options;
  const state = new Map();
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
  const connections = composeConnections(host, drivers, harm);
  const load = (content, personal = options.personal ?? {}) => {
    const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
    connections.registry.load({
      personal: readDeclarations(personal, 'personal'),
      shared: [{ folder: { name: 'workspace', path: folder }, declarations: readConnectionFile(Buffer.from(text)) }],
      refreshSeconds: 10,
    });
  };
  load(file);
  return { ...connections, load, answers, asked, secrets, logged, dispose: () => connections.sessions.dispose() };
}
