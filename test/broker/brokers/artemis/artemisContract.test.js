import { adapterContract, readOnlyContract } from '../../../support/adapterContract.js';
import { artemisFixture, artemisOffers } from '../../../support/adapterContractArtemis.js';
import { sharedBroker, versions } from '../../../support/brokers.js';

const routes = { Jolokia: {}, 'AMQP alone': { managementUrl: undefined } };

for (const version of versions) {
  for (const [route, overrides] of Object.entries(routes)) {
    adapterContract(`Artemis ${version} through ${route}`, {
      offers: artemisOffers,
      start: async () => artemisFixture(await sharedBroker(version), overrides),
    });
  }
}

readOnlyContract('the Artemis 2.40 console', {
  start: async () => ({ connection: (await sharedBroker('2.40')).connection() }),
});
