import { searchService } from '../../src/features/search/service.ts';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { productFor } from './product.js';
import { buildWorker } from './workerBundle.js';

/** Call it within `describe`. It gives a function that makes a product on one connection, to last until the suite ends. */
export function searchingProducts() {
  const made = [];
  before(buildWorker);
  after(() => made.forEach((product) => product.dispose()));
  return (connection, { file, ...options } = {}) => {
    const product = productFor({ connections: [connection], ...file }, options);
    made.push(product);
    return product;
  };
}

/** Messages m0, m1 and so on, each with what `more` gives for its number. */
export function numbered(count, more = () => ({})) {
  return Array.from({ length: count }, (_, n) => ({ message_id: `m${n}`, body: `body ${n}`, ...more(n) }));
}

export const idsOf = ({ hits }) => hits.map(({ messageId }) => messageId);

/** A search as the page runs it, which rests at a limit. */
export function startSearch(product, queues, criteria, more = {}) {
  const order = { scope: product.scope, queues, criteria, rests: true, interactive: false, ...more };
  return product.engine.get(searchService).start(order);
}

export async function linesOf(product, file) {
  const text = await readFile(path.join(product.folder, file), 'utf8');
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
