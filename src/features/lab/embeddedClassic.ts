import path from 'node:path';
import { type ReportProgress, download } from './downloads';
import { type AgentSettings, jvmArguments, sharedArtifacts, writeEtc } from './embedded';

export const classicVersion = '6.3.3';

/** The log line that comes once every connector listens. */
export const classicReady = /Apache ActiveMQ \S+ \(.*\) started/;

/** The jars of an ActiveMQ Classic with the Jolokia agent. */
export function downloadClassic(signal: AbortSignal, progress?: ReportProgress): Promise<string> {
  const modules = ['broker', 'kahadb-store', 'spring', 'amqp', 'stomp'];
  const artifacts = [
    ...modules.map((module) => `org.apache.activemq:activemq-${module}:${classicVersion}`),
    'org.springframework:spring-context:7.0.9',
    ...sharedArtifacts,
  ];
  return download(`classic-${classicVersion}`, artifacts, signal, progress);
}

export interface ClassicSettings {
  name: string;
  user: string;
  password: string;
  /** By the scheme of each connector: `tcp` is OpenWire. */
  ports: Record<string, number>;
  /** More attributes of `<broker>`. */
  attributes?: string;
  /** `<policyEntry>` elements. */
  policies?: string;
  /** More children of `<broker>`. */
  xml?: string;
}

/** The user and password must need no escaping. */
export function activemqXml(settings: ClassicSettings): string {
  const { name, user, password, ports, attributes = '', policies = '', xml = '' } = settings;
  const connectors = Object.entries(ports).map(
    ([scheme, port]) =>
      `<transportConnector name="${scheme === 'tcp' ? 'openwire' : scheme}" uri="${scheme}://127.0.0.1:${port}"/>`,
  );
  return `<beans xmlns="http://www.springframework.org/schema/beans" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans.xsd
    http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <bean class="org.springframework.context.support.PropertySourcesPlaceholderConfigurer"/>
  <bean id="groups" class="java.util.HashMap"/>
  <bean id="passwords" class="java.util.HashMap">
    <constructor-arg><map><entry key="${user}" value="${password}"/></map></constructor-arg>
  </bean>
  <broker xmlns="http://activemq.apache.org/schema/core" brokerName="${name}" dataDirectory="data"
    schedulerSupport="true" ${attributes}>
    <destinationPolicy><policyMap><policyEntries>
      ${policies}
    </policyEntries></policyMap></destinationPolicy>
    <managementContext><managementContext createConnector="false"/></managementContext>
    <persistenceAdapter>
      <kahaDB directory="data/kahadb" journalDiskSyncStrategy="never" journalMaxFileLength="8mb" enableIndexDiskSyncs="false"/>
    </persistenceAdapter>
    <plugins><simpleAuthenticationPlugin userPasswords="#passwords" userGroups="#groups"/></plugins>
    <systemUsage><systemUsage>
      <memoryUsage><memoryUsage limit="256 mb"/></memoryUsage>
      <storeUsage><storeUsage limit="1 gb"/></storeUsage>
      <tempUsage><tempUsage limit="512 mb"/></tempUsage>
    </systemUsage></systemUsage>
    <transportConnectors>
      ${connectors.join('\n      ')}
    </transportConnectors>
    ${xml}
  </broker>
</beans>
`;
}

/** These jars have no main class. Running one from its source takes a JDK. The schema would refuse a placeholder for a number. */
const launcher = `public class Start {
  public static void main(String[] args) throws Exception {
    var broker = org.apache.activemq.broker.BrokerFactory.createBroker("xbean:file:etc/activemq.xml?validate=false");
    broker.start();
    broker.waitUntilStopped();
  }
}
`;

/** Resolves to the path of its `activemq.xml`. */
export async function writeClassic(folder: string, xml: string, agent: AgentSettings): Promise<string> {
  await writeEtc(folder, agent, { 'activemq.xml': xml, 'Start.java': launcher });
  return path.join(folder, 'etc', 'activemq.xml');
}

export const classicArguments = (libraries: string): string[] => [...jvmArguments(libraries), 'etc/Start.java'];
