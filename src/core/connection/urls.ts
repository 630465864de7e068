export type UrlKey = 'managementUrl' | 'amqpUrl';

const forms = {
  managementUrl: { scheme: /^https?:\/\//i, example: 'http://host:8161/console or https://…' },
  amqpUrl: { scheme: /^(amqps?|tcp|ssl):\/\//i, example: 'amqp://host:5672 or amqps://host:5671' },
};

/** What is wrong with an address. It is never quoted, since it may hold a password. */
export function urlProblem(key: UrlKey, address: string): string | undefined {
  const url = forms[key].scheme.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname) return `"${key}" must look like ${forms[key].example}`;
  if (url.username || url.password) return `Take the login out of "${key}": it belongs in "user" and "password".`;
  return undefined;
}

/** The acceptors that a broker's own files call tcp:// and ssl:// speak AMQP too. */
export function asAmqpUrl(address: string): string {
  const secure = /^(amqps|ssl):|[?&;]sslEnabled=true/i.test(address);
  return `${secure ? 'amqps' : 'amqp'}://${new URL(address).host}`;
}

/** Tidies what was typed or pasted: adds a missing scheme, and drops a login and a page's query, which may hold a token. */
export function tidyUrl(key: UrlKey, typed: string): string {
  const text = typed.trim();
  if (text.includes('${')) return text;
  const address = text.includes('://') ? text : `${key === 'amqpUrl' ? 'amqp' : 'http'}://${text}`;
  if (!forms[key].scheme.test(address) || !URL.canParse(address)) return address;
  if (key === 'amqpUrl') return asAmqpUrl(address);
  const { origin, pathname } = new URL(address);
  return (
    origin +
    pathname
      .replace(/;jsessionid=.*/i, '')
      .replace(/^(.*\/(?:console|hawtio))\/(?!jolokia).*/, '$1')
      .replace(/\/$/, '')
  );
}
