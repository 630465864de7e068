import { diagnosisService } from '../../src/features/diagnosis/diagnosis.ts';
import { diagnosisPage } from '../../src/features/diagnosis/ui/diagnosisPage.ts';
import { productFor } from './product.js';

export async function diagnosisFor(connection) {
  const product = productFor({ version: 1, connections: [connection] });
  return {
    run: product.run,
    routeMap: (address) => product.engine.get(diagnosisService).routeMap(product.scope, address, product.caller),
    /** The blocks of the page, and `press`, which gives where a button leads. */
    async page(route) {
      const { engine, scope, caller } = product;
      let went;
      const { blocks } = await diagnosisPage.render({
        ...{ engine, scope, caller, route, cause: 'open', state: diagnosisPage.initialState() },
        snapshot: () => engine.reads.snapshots.read(scope, caller, 5000),
        keep: (key, inputs, load) => load(),
        action: ({ label }, run) => ({ label, run }),
        offers: async () => ({ actions: [] }),
        go: (to, seed) => (went = { route: to, seed }),
      });
      return { blocks, press: async ({ run }) => (await run(), went) };
    },
    close: product.dispose,
  };
}
