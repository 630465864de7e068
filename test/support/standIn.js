import { text } from 'node:stream/consumers';
import { serve } from './httpServers.js';

/**
 * A loopback server around `answer(request)`, which gives `{status, body, headers}`.
 *
 * `exchanges` records each request as `{method, path, query, headers, body, at}`, with its `reply`.
 * `fault(pattern, how)` upsets the requests whose "METHOD path?query" matches, and gives a function that ends it:
 *   reply   an answer in place of the real one     stall   never answer     drop   hang up
 *   after   do the real work first                 run     a function, called before the request is served
 *   skip    let this many through first            times   how many to upset (all, by default)
 */
export async function standIn(answer) {
  const exchanges = [];
  const faults = new Set();
  const { url, close } = await serve(async (incoming, response) => {
    const { method, headers } = incoming;
    const [path, query = ''] = incoming.url.split('?');
    const at = performance.now();
    const sent = await text(incoming);
    const request = { method, path, query, headers, at, body: sent ? JSON.parse(sent) : undefined };
    exchanges.push(request);
    const fault = [...faults].find(
      (each) => each.pattern.test(`${method} ${incoming.url}`) && each.skip-- <= 0 && each.times-- > 0,
    );
    fault?.run?.(request);
    const replaced = fault && (fault.reply || fault.stall || fault.drop);
    if (!replaced || fault.after) request.reply = answer(request);
    if (fault?.stall) return;
    if (fault?.drop) return void incoming.socket.destroy();
    const { status, body, headers: own } = fault?.reply ?? request.reply;
    response.writeHead(status, { 'content-type': 'application/json', ...own });
    response.end(typeof body === 'string' ? body : body && toJson(body));
  });
  return {
    url,
    exchanges,
    stop: close,
    writes: () => exchanges.filter(({ method, path }) => method !== 'GET' && !path.endsWith('/logout')),
    fault(pattern, how) {
      const fault = { pattern, skip: 0, times: Infinity, ...how };
      faults.add(fault);
      return () => faults.delete(fault);
    },
  };
}

/** A bigint becomes a bare number with all its digits. */
function toJson(body) {
  return JSON.stringify(body, (_, value) => (typeof value === 'bigint' ? `\0${value}` : value)).replace(
    /"\\u0000(\d+)"/g,
    '$1',
  );
}

export function basicLogin({ user, password }) {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}
