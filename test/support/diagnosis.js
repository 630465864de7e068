import assert from 'node:assert/strict';
import { diagnosisService } from '../../src/features/diagnosis/diagnosis.ts';
import { panelsFor } from './panels.js';
import { productFor } from './product.js';

export async function diagnosisFor(connection) {
  const product = productFor({ version: 1, connections: [connection] });
  let screens;
  return {
    run: product.run,
    routeMap: (address) => product.engine.get(diagnosisService).routeMap(product.scope, address, product.caller),
    /** The page, as `panelsFor` drives it, once it has its findings. */
    async page(route) {
      const page = (screens ??= await panelsFor(product)).open({ page: 'diagnosis', ...route });
      await page.shows(({ blocks }) => assert.equal(blocks[0].type, 'outcome'));
      return page;
    },
    close() {
      screens?.dispose();
      product.dispose();
    },
  };
}
