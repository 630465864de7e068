import { type ReportProgress, download } from './downloads';
import { jvmArguments, propertiesText, sharedArtifacts, writeEtc } from './embedded';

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
  const artifacts = modules.map((module) => `${group}:artemis-${module}:${version}`);
  return download(`artemis-${version}`, [...artifacts, ...sharedArtifacts], signal, progress);
}

interface Instance {
  brokerXml: string;
  /** The first is also the Jolokia agent's login. */
  users: [Account, ...Account[]];
  managementPort: number;
  /** More options for the Jolokia agent. `null` leaves one out. */
  jolokia?: Record<string, string | null>;
}

interface Account {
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

export function writeInstance(folder: string, { brokerXml, users, managementPort, jolokia }: Instance): Promise<void> {
  const [{ user, password }] = users;
  const holders = (role: string): string[] => users.filter((each) => each.role === role).map((each) => each.user);
  const agent = { port: managementPort, user, password, ...jolokia };
  // Artemis reads every etc/*.properties file as broker configuration, so these have another ending.
  return writeEtc(folder, agent, {
    'broker.xml': brokerXml,
    'login.config': loginConfig,
    'users.txt': propertiesText(users.map((each) => [each.user, each.password])),
    'roles.txt': propertiesText(users.map(({ role }) => [role, holders(role).join(',')])),
  });
}

export const launchArguments = (libraries: string, classPath?: string[]): string[] => [
  ...jvmArguments(libraries, classPath),
  '-Djava.security.auth.login.config=etc/login.config',
  '-Dorg.slf4j.simpleLogger.log.org.apache.activemq.audit=off',
  'org.apache.activemq.artemis.core.server.embedded.Main',
  '.',
];
