/** A stock Artemis distribution with its console, changed only in ports, speed, one more user and a fault of 2.28. */
import { appendFile, readFile, readdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { cached, download } from '../../src/features/lab/downloads.ts';
import { smallJvm } from '../../src/features/lab/javaProcess.ts';
import { java, mustRun, never } from './javaClasses.js';

/** The folder into which a distribution of Artemis or Classic is unpacked. `product` is `artemis` or `activemq`. */
export function unpack(product, release) {
  const artifact = `org.apache.activemq:apache-${product}:${release}:tar.gz:bin`;
  return cached(`${product}-home-${release}`, artifact, async (folder) => {
    const archives = await download(`${product}-${release}`, [artifact], never);
    const [archive] = await readdir(archives);
    await mustRun('tar', ['-xzf', path.join(archives, archive), '--strip-components=1'], folder);
  });
}

/** Releases before 2.27 log through JBoss, which must be there as the JVM starts. */
async function logManager(home, etc) {
  const jars = (await readdir(path.join(home, 'lib'))).filter((jar) => /^(jboss-logmanager|wildfly-common)-/.test(jar));
  if (jars.length === 0) return [];
  return [
    `-Xbootclasspath/a:${jars.map((jar) => path.join(home, 'lib', jar)).join(path.delimiter)}`,
    '-Djava.util.logging.manager=org.jboss.logmanager.LogManager',
    `-Dlogging.configuration=${pathToFileURL(etc('logging.properties'))}`,
  ];
}

/** Creates an instance in `folder`, and returns the JVM arguments that run it. */
export async function createDistribution(folder, { version, name, ports, user, password, viewer }) {
  const home = await unpack('artemis', `${version}.0`);
  const boot = [
    `-Dartemis.home=${home}`,
    '-cp',
    path.join(home, 'lib/artemis-boot.jar'),
    'org.apache.activemq.artemis.boot.Artemis',
  ];
  const flags = `--silent --force --no-autotune --nio --no-fsync --require-login --host 127.0.0.1 --http-host 127.0.0.1
    --no-amqp-acceptor --no-hornetq-acceptor --no-mqtt-acceptor --no-stomp-acceptor
    --http-port ${ports.management} --default-port ${ports.amqp} --user ${user} --password ${password} --name ${name}`;
  await mustRun(await java(), [...smallJvm, ...boot, 'create', folder, ...flags.split(/\s+/)]);

  const etc = (file) => path.join(folder, 'etc', file);
  const edit = async (file, change) => writeFile(etc(file), change(await readFile(etc(file), 'utf8')));
  await appendFile(etc('artemis-users.properties'), `\n${viewer.user} = ${viewer.password}\n`);
  await appendFile(etc('artemis-roles.properties'), `\nviewer = ${viewer.user}\n`);
  await edit('management.xml', (xml) =>
    xml
      .replace(/(method="(?:list|get|is|browse|count)\*" roles="amq)"/g, '$1,viewer"')
      .replace(/<match domain="org.apache.activemq.artemis">/, '$&<access method="retry*" roles="amq,viewer"/>'),
  );
  await edit('broker.xml', (xml) =>
    xml
      .replace('type="browse" roles="amq"', 'type="browse" roles="amq,viewer"')
      .replace(/<max-disk-usage>\d+/, '<max-disk-usage>-1')
      .replace('<critical-analyzer>true', '<critical-analyzer>false')
      .replace('<address-setting match="#">', '$&<max-delivery-attempts>1</max-delivery-attempts>'),
  );
  // 2.28 writes a large OpenWire message in chunks, and lets a reply in between them, which ends the Java client's
  // connection (ARTEMIS-4163). Queuescope speaks no OpenWire to Artemis, so whole writes change nothing that it sees.
  if (version === '2.28')
    await edit('broker.xml', (xml) =>
      xml.replace(/<acceptor name="artemis">[^?]+\?/, '$&openwireMaxPacketChunkSize=0;'),
    );
  return [
    ...(await logManager(home, etc)),
    '--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED',
    '-Dhawtio.disableProxy=true',
    '-Dhawtio.realm=activemq',
    '-Dhawtio.offline=true',
    '-Dhawtio.roles=amq,viewer',
    '-Dhawtio.rolePrincipalClasses=org.apache.activemq.artemis.spi.core.security.jaas.RolePrincipal',
    `-Djolokia.policyLocation=${pathToFileURL(etc('jolokia-access.xml'))}`,
    `-Djava.security.auth.login.config=${etc('login.config')}`,
    `-Djava.io.tmpdir=${path.join(folder, 'tmp')}`,
    `-Dartemis.instance=${folder}`,
    ...boot,
    'run',
  ];
}
