const usualPort = 61616;

/** One address in a JMS client's URL. `url` is `tcp://host:port` or `ssl://host:port`. */
type Reading = { url: string; login: boolean } | { problem: string };

const malformed = { problem: '"brokerUrl" must look like tcp://host:61616 or ssl://host:61616' };
const jmsScheme = /^(tcp|ssl|(auto|nio|auto\+nio)(\+ssl)?)$/;
const loginOption = /[?&;](jms\.)?(user(name)?|password)=/i;

function readAddress(address: string, sharedOptions: string): Reading {
  const [, written = '', login, host = '', port = String(usualPort), rest = ''] =
    /^([a-z+]+):\/\/([^/?]*@)?(\[[^\]]*\]|[^:/?;]*)(?::([^/?;]*))?([/?;].*)?$/is.exec(address) ?? [];
  const scheme = written.toLowerCase();
  if (scheme.startsWith('amqp'))
    return { problem: '"brokerUrl" takes tcp:// or ssl://. An AMQP address goes in "amqpUrl".' };
  if (scheme === 'vm')
    return { problem: '"brokerUrl" cannot be vm://, which only works inside the broker\'s own JVM.' };
  if (!jmsScheme.test(scheme) || !/^(\[.*\]|[\p{L}\p{N}_.-]+)$/u.test(host) || !URL.canParse(`http://${host}`))
    return malformed;
  if (!/^\d+$/.test(port) || Number(port) < 1 || Number(port) > 65_535)
    return { problem: '"brokerUrl" needs a port from 1 to 65535.' };
  const options = rest + sharedOptions;
  const secure = scheme.endsWith('ssl') || /[?&;]sslEnabled=true/i.test(options);
  return {
    url: `${secure ? 'ssl' : 'tcp'}://${new URL(`http://${host}`).hostname}:${Number(port)}`,
    login: login !== undefined || loginOption.test(options),
  };
}

/**
 * Reads a URL as the Artemis and Classic clients take it: one address, `failover:(a,b)?options` or `(a,b)?options`.
 * Of the options only `sslEnabled` counts. No problem quotes the text, which may hold a password.
 */
export function readBrokerUrl(text: string): Reading {
  const unwrapped = text.trim().replace(/^failover:(\/\/)?\s*/i, '');
  const [, list = unwrapped, options = ''] = /^\((.*)\)(\?.*)?$/s.exec(unwrapped) ?? [];
  const readings = list.split(/[,#](?=\s*[a-z+]+:\/\/)/i).map((address) => readAddress(address.trim(), options));
  const addresses = readings.filter((reading) => 'url' in reading);
  const [first] = addresses;
  if (!first || addresses.length < readings.length) return readings.find((each) => 'problem' in each) ?? malformed;
  const count = new Set(addresses.map(({ url }) => url)).size;
  if (count === 1) return { url: first.url, login: addresses.some(({ login }) => login) };
  return {
    problem: `"brokerUrl" lists ${count} brokers. Give one, or put each under "nodes" with its own "managementUrl".`,
  };
}
