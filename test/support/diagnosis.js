import { diagnosisService } from '../../src/features/diagnosis/diagnosis.ts';
import { productFor } from './product.js';

export async function diagnosisFor(connection) {
  const product = productFor({ version: 1, connections: [connection] });
  return {
    run: product.run,
    routeMap: (address) => product.engine.get(diagnosisService).routeMap(product.scope, address, product.caller),
    close: product.dispose,
  };
}
