import { Configuration } from './configuration';
import type { ConfigFile } from './modules';
import { amqpUrlOf, placeAt, socketsIn, type Sighting, type Skip } from './sighting';

const noProperties = new Configuration([]);

/** The broker that a `broker.xml` or an `activemq.xml` sets up, by the ports on which it accepts clients. */
export function brokerFileSightings({ file, acceptors: written }: ConfigFile, skip: Skip): Sighting[] {
  const kind = written.some(({ name }) => name === 'transportConnector') ? 'classic' : 'artemis';
  const acceptors = written.flatMap(({ attributes, text, line }) => {
    const [address = '', options = ''] = (attributes.get('uri')?.value ?? text).trim().split('?');
    const protocols = /protocols=([^;&]*)/i.exec(options)?.[1]?.toUpperCase() ?? 'AMQP';
    return socketsIn(`${noProperties.fill(address)?.text}?${options}`).map((socket) => ({
      ...socket,
      amqp: kind === 'classic' ? socket.amqp : protocols.includes('AMQP'),
      line: line - 1,
    }));
  });
  const amqp = acceptors.find(({ amqp, secure }) => amqp && !secure) ?? acceptors.find(({ amqp }) => amqp);
  const main = amqp ?? acceptors[0];
  if (!main) {
    if (written[0]) skip({ file, line: written[0].line - 1 }, 'No acceptor has a network address that is written out.');
    return [];
  }
  return [
    {
      kind,
      by: 'broker',
      host: main.host,
      amqpUrl: amqp && amqpUrlOf(amqp),
      places: acceptors.map(({ host, port }) => placeAt(host, port)),
      configFile: kind === 'classic' ? file : undefined,
      origin: { file, line: main.line },
    },
  ];
}
