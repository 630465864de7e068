/** What differs between the brokers that the lab can start. */
import type { Endpoint } from '../../model/connection/endpoint';
import { unsupported } from '../../base/errors';
import { openJolokia } from '../../transport/jolokia/discovery';
import { brokerXml } from './brokerXml';
import { classicShopSettings, type Manage, openClassicShop } from './classicShop';
import type { ReportProgress } from './downloads';
import { brokerReady, downloadArtemis, launchArguments, writeInstance } from './embeddedArtemis';
import { activemqXml, classicArguments, classicReady, downloadClassic, writeClassic } from './embeddedClassic';
import { coreProducer, openWireProducer } from './jmsProducer';
import type { LabKind } from './kinds';
import { runProgram } from './programs';
import { openShop } from './shop';
import type { AmqpLogin } from './shopClient';
import { shopLayout } from './shopLayout';

interface Site extends AmqpLogin {
  folder: string;
  managementUrl: string;
  brokerUrl: string;
}

export const portOf = (url: string): number => Number(new URL(url).port);

function endpointOf(kind: LabKind, { managementUrl, brokerUrl, user, password }: Site): Endpoint {
  return { kind, managementUrl, brokerUrl, login: { user, password }, tls: {}, timeoutMs: 120_000 };
}

export interface Recipe {
  /** Whether one port serves both AMQP and JMS clients. */
  sharesPort: boolean;
  /** Resolves to the folder of its jars. */
  download(java: string, signal: AbortSignal, progress: ReportProgress): Promise<string>;
  /** Writes the instance, and resolves to the JVM's arguments. */
  install(site: Site, libraries: string): Promise<{ args: string[]; configFile?: string }>;
  ready: RegExp;
  fill(site: Site, signal: AbortSignal): Promise<void>;
}

const artemis: Recipe = {
  sharesPort: true,
  download: (_java, signal, progress) => downloadArtemis('2.57.0', ['amqp', 'stomp', 'mqtt'], signal, progress),
  async install({ folder, port, managementUrl, user, password }, libraries) {
    const xml = brokerXml({ name: 'shop', port, ...shopLayout });
    const managementPort = portOf(managementUrl);
    await writeInstance(folder, { brokerXml: xml, users: [{ user, password, role: 'amq' }], managementPort });
    return { args: launchArguments(libraries) };
  },
  ready: brokerReady,
  fill: (site, signal) => openShop(site, coreProducer(endpointOf('artemis', site), signal), signal),
};

const classic: Recipe = {
  sharesPort: false,
  async download(java, signal, progress) {
    const { output } = await runProgram(java, ['--list-modules'], { signal, timeoutMs: 60_000 });
    if (output.includes('jdk.compiler')) return downloadClassic(signal, progress);
    throw unsupported(
      `This lab needs a JDK, and ${java} is a runtime alone.`,
      'Install a JDK, version 17 or newer, and put it on PATH or set JAVA_HOME.',
    );
  },
  async install({ folder, port, brokerUrl, managementUrl, user, password }, libraries) {
    const ports = { tcp: portOf(brokerUrl), amqp: port };
    const xml = activemqXml({ name: 'shop', user, password, ports, ...classicShopSettings });
    const configFile = await writeClassic(folder, xml, { port: portOf(managementUrl), user, password });
    return { args: classicArguments(libraries), configFile };
  },
  ready: classicReady,
  async fill(site, signal) {
    const endpoint = endpointOf('classic', site);
    const jolokia = await openJolokia(endpoint, { paths: [], pages: [] }, signal);
    const manage: Manage = (keys, signature, ...args) => {
      const mbean = `org.apache.activemq:type=Broker,brokerName=shop${keys}`;
      const operation = signature.replace(/\bS\b/g, 'java.lang.String');
      return jolokia.one({ type: 'exec', mbean, operation, arguments: args }, signal);
    };
    await openClassicShop(site, openWireProducer(endpoint, signal), manage, signal).finally(() => jolokia.close());
  },
};

export const recipes: Record<LabKind, Recipe> = { artemis, classic };
