// Keeps the shared test brokers running until Ctrl-C, so that a run of one test file need not start any.
import { register } from 'tsx/esm/api';

register();
const { startSharedBrokers } = await import('../test/support/brokers.js');

for (const broker of await startSharedBrokers()) {
  console.log(`Artemis ${broker.version}  ${broker.managementUrl}  ${broker.amqpUrl}  log in "${broker.folder}"`);
}
console.log('Their logins are in .cache/brokers.json. Ctrl-C stops them.');
setInterval(() => undefined, 2 ** 30);
