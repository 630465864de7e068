import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { type ReportProgress, download } from './downloads';
import { agentArgument, agentArtifact, agentOptions, propertiesText } from './jolokiaAgent';

/** An Artemis log line that comes once a broker serves clients, or has started as a backup. */
export const brokerReady = /AMQ221007|AMQ221109|AMQ221031/;

/** The jars of an Artemis with the Jolokia agent. Its Maven group changed with 2.50. */
export function downloadArtemis(
  version: string,
  protocols: string[],
  signal: AbortSignal,
  progress?: ReportProgress,
): Promise<string> {
  const group = Number(version.split('.')[1]) >= 50 ? 'org.apache.artemis' : 'org.apache.activemq';
  const modules = ['server', ...protocols.map((protocol) => `${protocol}-protocol`)];
  const artifacts = [
    ...modules.map((module) => `${group}:artemis-${module}:${version}`),
    'org.slf4j:slf4j-simple:2.0.17',
    agentArtifact,
  ];
  return download(`artemis-${version}`, artifacts, signal, progress);
}

export interface Instance {
  brokerXml: string;
  /** The first is also the Jolokia agent's login. */
  users: [Account, ...Account[]];
  managementPort: number;
  /** More options for the Jolokia agent. `null` leaves one out. */
  jolokia?: Record<string, string | null>;
}

export interface Account {
  user: string;
  password: string;
  role: string;
}

const loginConfig = `activemq {
  org.apache.activemq.artemis.spi.core.security.jaas.PropertiesLoginModule required
    org.apache.activemq.jaas.properties.user="users.txt"
    org.apache.activemq.jaas.properties.role="roles.txt";
};
`;

/** Passwords go in files that only the owner can read, as a process's arguments are open to every user. */
export async function writeInstance(folder: string, instance: Instance): Promise<void> {
  const { users } = instance;
  const [{ user, password }] = users;
  const holders = (role: string): string[] => users.filter((each) => each.role === role).map((each) => each.user);
  // Artemis reads every etc/*.properties file as broker configuration, so these have another ending.
  const files = {
    'broker.xml': instance.brokerXml,
    'login.config': loginConfig,
    'users.txt': propertiesText(users.map((each) => [each.user, each.password])),
    'roles.txt': propertiesText(users.map(({ role }) => [role, holders(role).join(',')])),
    'jolokia.txt': agentOptions({ port: instance.managementPort, user, password, ...instance.jolokia }),
  };
  await mkdir(path.join(folder, 'etc'), { recursive: true, mode: 0o700 });
  for (const [name, text] of Object.entries(files))
    await writeFile(path.join(folder, 'etc', name), text, { mode: 0o600 });
}

/** The JVM's arguments, for a process that works in the instance's folder. */
export function launchArguments(libraries: string, classPath: string[] = []): string[] {
  return [
    agentArgument(libraries),
    '-Djava.security.auth.login.config=etc/login.config',
    '-Dorg.slf4j.simpleLogger.log.org.apache.activemq.audit=off',
    '-Djava.net.preferIPv4Stack=true',
    '-cp',
    [path.join(libraries, '*'), ...classPath].join(path.delimiter),
    'org.apache.activemq.artemis.core.server.embedded.Main',
    '.',
  ];
}
