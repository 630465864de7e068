import { ftlDriver } from '../../src/brokers/ftl/driver.ts';
import { solaceDriver } from '../../src/brokers/solace/driver.ts';
import { productFor } from './product.js';
import { buildWorker } from './workerBundle.js';

// A search needs the scan thread, and these tests may run before any build.
await buildWorker();

/** Without Solace's limit of ten requests a second, which has a test of its own. */
export const unpaced = { drivers: [solaceDriver(10_000), ftlDriver] };

/** Gives each test of a suite a new stand-in as `on.server`, and the product on it as `on.product`. */
export function eachWith(start) {
  const products = [];
  const on = {
    connect(changes, options) {
      products.push(
        (on.product = productFor({ connections: [on.server.connection(changes)] }, { ...unpaced, ...options })),
      );
    },
    run: (name, args, options) => on.product.run(name, args, options),
    rows: async (name, args) => (await on.run(name, args)).rows,
    write: (name, args) => on.run(name, { reason: 'a test', ...args }),
    /** The last confirmation, as one text. */
    asked: () => JSON.stringify(on.product.confirmations.at(-1)),
  };
  beforeEach(async () => {
    on.server = await start();
    on.connect();
  });
  afterEach(() => {
    for (const product of products.splice(0)) product.dispose();
    on.server.stop();
  });
  return on;
}
