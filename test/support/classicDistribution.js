/** A stock ActiveMQ Classic distribution with its own web server, changed only in ports, login, speed, scheduler and policies. */
import { randomBytes } from 'node:crypto';
import { cp, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { freePorts } from '../../src/features/lab/freePorts.ts';
import { JavaProcess, smallJvm } from '../../src/features/lab/javaProcess.ts';
import { ClassicBroker, usualPolicies } from './classic.js';
import { unpack } from './distribution.js';
import { eventually } from './eventually.js';
import { java, never } from './javaClasses.js';
import { scratchFolder } from './paths.js';

/** It has what `startClassic` gives, but for restart(). Its messaging ports take any login, as they do when installed. */
export async function startClassicDistribution(version) {
  const [home, folder] = await Promise.all([unpack('activemq', version), scratchFolder('classic')]);
  const [management, openwire, amqp, stomp] = await freePorts(4);
  const ports = { management, openwire, amqp, stomp };
  const login = { user: 'admin', password: `pw${randomBytes(12).toString('hex')}` };
  const conf = path.join(folder, 'conf');
  await cp(path.join(home, 'conf'), conf, { recursive: true });
  const edit = async (file, change) =>
    writeFile(path.join(conf, file), change(await readFile(path.join(conf, file), 'utf8')));
  await edit('activemq.xml', (xml) =>
    xml
      .replace(/<transportConnector name="(\w+)".*/g, (element, name) =>
        ports[name] ? element.replace(/0\.0\.0\.0:\d+/, `127.0.0.1:${ports[name]}`) : '',
      )
      .replace('brokerName="localhost"', '$& schedulerSupport="true"')
      .replace('<kahaDB ', '$&journalDiskSyncStrategy="never" enableIndexDiskSyncs="false" ')
      .replace('<policyEntries>', `$&${usualPolicies}`),
  );
  await edit('jetty.xml', (xml) => xml.replace('value="8161"', `value="${management}"`));
  await edit('jetty-realm.properties', () => `${login.user}: ${login.password}, admin\n`);
  const folders = { home, base: folder, conf, data: path.join(folder, 'data') };
  const running = new JavaProcess(
    await java(),
    [
      ...smallJvm,
      '-Xmx1g',
      '-Djava.net.preferIPv4Stack=true',
      `-Djava.io.tmpdir=${folder}`,
      ...Object.entries(folders).map(([name, value]) => `-Dactivemq.${name}=${value}`),
      ...['-jar', path.join(home, 'bin/activemq.jar'), 'start'],
    ],
    folder,
  );
  await running.waitForLog(/ActiveMQ WebConsole available/, never);
  const broker = new ClassicBroker({
    version,
    name: 'localhost',
    managementUrl: `http://127.0.0.1:${management}/api/jolokia`,
    amqpUrl: `amqp://127.0.0.1:${amqp}`,
    ports,
    configFile: path.join(conf, 'activemq.xml'),
    ...login,
  });
  // That line comes before the web server listens.
  await eventually(() => broker.read('BrokerName'), 120_000);
  return Object.assign(broker, { log: () => readFile(running.logFile, 'utf8'), stop: () => running.discard() });
}
