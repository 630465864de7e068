/**
 * Real Artemis brokers for tests. broker.js lists what one can do.
 *
 *   for (const version of versions) describe(`on ${version}`, () => {
 *     let broker;
 *     before(async () => (broker = await sharedBroker(version)));
 *     it('...', async () => {
 *       const queue = await broker.newQueue('orders');
 *       await broker.send(queue, [{ body: 'hello', application_properties: { n: types.wrap_long(7) } }]);
 *
 * Every broker has logins on, a DLQ and an ExpiryQueue, one delivery attempt, and no auto-delete. 2.57 and 2.44 are
 * embedded, with the Jolokia agent, retention and counters. 2.40 is the stock distribution with its console.
 * One port serves Core, AMQP, STOMP, MQTT and, except on 2.57, OpenWire.
 * No broker outlives the process that started it.
 */
import { randomBytes } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { brokerXml } from '../../src/features/lab/brokerXml.ts';
import {
  brokerReady,
  downloadArtemis,
  launchArguments,
  writeInstance,
} from '../../src/features/lab/embeddedArtemis.ts';
import { freePorts } from '../../src/features/lab/freePorts.ts';
import { JavaProcess } from '../../src/features/lab/javaProcess.ts';
import { Broker } from './broker.js';
import { createDistribution } from './distribution.js';
import { compile, java, never, quickBrokerJvm } from './javaClasses.js';
import { root, scratchFolder } from './paths.js';

export { dataBody, types } from './amqpClient.js';
export { unique } from './broker.js';
export { eventually } from './eventually.js';
export { startProxy } from './tcpProxy.js';
export { freePorts };

export const versions = ['2.57', '2.44'];
export const allVersions = [...versions, '2.40'];

const speaksOpenWire = (version) => version !== '2.57';
const secret = () => `pw${randomBytes(12).toString('hex')}`;

async function createEmbedded(folder, record, options) {
  const { version, name, ports, user, password } = record;
  const protocols = ['amqp', 'stomp', 'mqtt', ...(speaksOpenWire(version) ? ['openwire'] : [])];
  const libraries = await downloadArtemis(`${version}.0`, protocols, never);
  const plugin = '<broker-plugins><broker-plugin class-name="Faults"/></broker-plugins>';
  const policy = options.jolokiaPolicy && { policyLocation: 'file:etc/policy.xml' };
  await writeInstance(folder, {
    brokerXml: brokerXml({ ...options, name, port: ports.amqp, xml: plugin + (options.xml ?? '') }),
    users: [{ user, password, role: 'amq' }, ...(options.users ?? [])],
    managementPort: ports.management,
    jolokia: { ...policy, ...options.jolokia },
  });
  if (policy) await writeFile(path.join(folder, 'etc/policy.xml'), options.jolokiaPolicy);
  return launchArguments(libraries, [await compile('Faults', libraries)]);
}

class OwnBroker extends Broker {
  #launch;
  #process;

  constructor(record, folder, launch) {
    super(record);
    this.folder = folder;
    this.#launch = launch;
  }

  get pid() {
    return this.#process.pid;
  }

  log() {
    return readFile(this.#process.logFile, 'utf8');
  }

  /** Shuts down in good order and keeps the data. */
  shutDown() {
    return this.#process?.end('SIGTERM');
  }

  /** Crashes and keeps the data. */
  kill() {
    return this.#process.end('SIGKILL');
  }

  /** Starts again on the same ports and data, after a shut-down if it still runs. */
  async restart() {
    await this.shutDown();
    this.#process = await this.#launch();
  }

  /** Ends it for good and removes its data. */
  stop() {
    return this.#process.discard();
  }
}

/**
 * A broker of the test's own, which also has stop(), kill(), shutDown(), restart(), log(), pid and folder.
 *
 *   version           '2.57' (the default), '2.44' or '2.40'
 *   distribution      the stock distribution of that version, as 2.40 is by default. It takes only the next two lines
 *   name, user, password, ports {amqp, management}     a cluster takes its ports from freePorts(n) beforehand
 *   fullJit, heap, jvmArgs                             fullJit is for benchmarks; heap is such as '2g'
 *   core              plain elements of broker.xml: {'global-max-size': '2M', 'journal-datasync': true}
 *   xml               more children of <core>: ha-policy, connectors, cluster-connections, diverts, bridges
 *   acceptors, addresses, addressSettings, securitySettings    more children of those elements. An acceptor's URL
 *                     needs securityDomain=activemq; for TLS add sslEnabled=true;keyStorePath=...;keyStorePassword=...
 *   retention         false switches it off
 *   users             more AMQP logins: [{user, password, role}]. The role amq may do anything
 *   jolokia           agent options: {protocol: 'https', keystore, keystorePassword, useSslClientAuthentication}
 *   jolokiaPolicy     the text of a jolokia-access.xml; `origin` is then what this object's own requests send
 *   files             more files for its folder, which relative paths start from: {'etc/key.p12': buffer}
 */
export async function startBroker(options = {}) {
  const { version = '2.57', user = 'admin', password = secret(), origin } = options;
  const { distribution = version === '2.40' } = options;
  const [first, second] = await freePorts(2);
  const { amqp = first, management = second } = options.ports ?? {};
  const scheme = options.jolokia?.protocol ?? 'http';
  const record = {
    version,
    name: options.name ?? `artemis-${version}`,
    managementUrl: `${scheme}://127.0.0.1:${management}${distribution ? '/console' : ''}/jolokia`,
    amqpUrl: `amqp://127.0.0.1:${amqp}`,
    ports: {
      management,
      amqp,
      core: amqp,
      stomp: amqp,
      mqtt: amqp,
      openwire: speaksOpenWire(version) ? amqp : undefined,
    },
    user,
    password,
    origin,
    viewer: distribution ? { user: 'viewer', password: secret() } : undefined,
  };
  const folder = await scratchFolder('broker');
  const args = await (distribution ? createDistribution : createEmbedded)(folder, record, options);
  for (const [file, content] of Object.entries(options.files ?? {})) {
    await mkdir(path.dirname(path.join(folder, file)), { recursive: true });
    await writeFile(path.join(folder, file), content);
  }
  const jvm = [...(options.fullJit ? [] : quickBrokerJvm), `-Xmx${options.heap ?? '2g'}`, ...(options.jvmArgs ?? [])];
  const broker = new OwnBroker(record, folder, async () => {
    const started = new JavaProcess(await java(), [...jvm, ...args], folder);
    await started.waitForLog(distribution ? /AMQ241004/ : brokerReady, never);
    return started;
  });
  await broker.restart();
  return broker;
}

/** Where `npm run brokers` records the brokers that it keeps. `npm test` names a file of its own. */
const recordFile = () => process.env.QUEUESCOPE_BROKERS ?? path.join(root, '.cache/brokers.json');

async function recorded(version) {
  try {
    const broker = new Broker(JSON.parse(await readFile(recordFile(), 'utf8')).brokers[version]);
    await broker.read('Version');
    return broker;
  } catch {
    return undefined;
  }
}

const shared = new Map();

/** One that other tests use too: work on unique names, and leave broker-wide settings and DLQ's contents alone. */
export function sharedBroker(version = '2.57') {
  if (!allVersions.includes(version)) throw new Error(`There is no shared broker of version ${version}.`);
  if (!shared.has(version))
    shared.set(
      version,
      recorded(version).then((broker) => broker ?? startBroker({ version })),
    );
  return shared.get(version);
}

/** Starts shared brokers and records them, so that other processes find them. */
export async function startSharedBrokers(wanted = allVersions) {
  const brokers = await Promise.all(wanted.map((version) => startBroker({ version })));
  const records = Object.fromEntries(brokers.map((broker) => [broker.version, broker.record]));
  await mkdir(path.dirname(recordFile()), { recursive: true });
  await writeFile(recordFile(), JSON.stringify({ version: 1, brokers: records }, null, 2), { mode: 0o600 });
  return brokers;
}
