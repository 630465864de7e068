import { Configuration } from './configuration';
import type { ConfigFile } from './modules';
import { amqpUrlOf, brokerUrlOf, placeAt, socketsIn, type BrokerMention, type Skip } from './mention';

const noProperties = new Configuration([]);

/** The broker that a `broker.xml` or an `activemq.xml` sets up, by the ports on which it accepts clients. */
export function brokerFileMentions({ file, acceptors: written }: ConfigFile, skip: Skip): BrokerMention[] {
  const kind = written.some(({ name }) => name === 'transportConnector') ? 'classic' : 'artemis';
  const acceptors = written.flatMap(({ attributes, text, line }) => {
    const [address = '', options = ''] = (attributes.get('uri')?.value ?? text).trim().split('?');
    const protocols = /(?:^|[;&])\s*protocols=([^;&]*)/i.exec(options)?.[1]?.toUpperCase() ?? 'CORE,AMQP';
    return socketsIn(`${noProperties.fill(address)?.text}?${options}`).map((socket) => ({
      ...socket,
      amqp: kind === 'classic' ? socket.amqp : protocols.includes('AMQP'),
      jms: kind === 'classic' ? socket.jms : protocols.includes('CORE'),
      line: line - 1,
    }));
  });
  const serving = (protocol: 'amqp' | 'jms') =>
    acceptors.find((each) => each[protocol] && !each.secure) ?? acceptors.find((each) => each[protocol]);
  const [jms, amqp] = [serving('jms'), serving('amqp')];
  const main = jms ?? amqp ?? acceptors[0];
  if (!main) {
    if (written[0]) skip({ file, line: written[0].line - 1 }, 'No acceptor has a network address that is written out.');
    return [];
  }
  return [
    {
      kind,
      by: 'broker',
      host: main.host,
      brokerUrl: jms && brokerUrlOf(jms),
      amqpUrl: amqp && amqpUrlOf(amqp),
      places: acceptors.map(({ host, port }) => placeAt(host, port)),
      configFile: kind === 'classic' ? file : undefined,
      origin: { file, line: main.line },
    },
  ];
}
