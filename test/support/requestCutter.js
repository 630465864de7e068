import { once } from 'node:events';
import net from 'node:net';

const placeOf = (text, bytes) => (text instanceof RegExp ? bytes.toString('latin1').search(text) : bytes.indexOf(text));

/**
 * A loopback TCP proxy that faults one chosen request, in HTTP, AMQP or OpenWire.
 *
 *   url(original)           where to dial it
 *   at(text, fault, skip)   faults the first request that holds this text or pattern, after `skip` others, and resolves then.
 *                           'before' never delivers it, 'part' delivers it as far as that text,
 *                           'after' delivers it and drops its reply, 'mid' passes part
 *                           of the reply, and 'hang' holds the reply back and leaves the connection open
 *   times(text)             how often clients have sent this text
 *   down(), up()            cuts every connection and takes no new one, until up()
 *   leadTo(port)            cuts every connection, and leads elsewhere from now on
 *
 * With `isCommit(bytes)`, a fault in the reply waits for the commit that follows the request.
 */
export async function startCutter(port, { isCommit } = {}) {
  const sockets = new Set();
  const sent = [];
  let armed;
  let isDown = false;
  const server = net.createServer((client) => {
    if (isDown) return void client.destroy();
    const upstream = net.connect(port, '127.0.0.1');
    let due, fault;
    const cut = () => (client.destroy(), upstream.destroy(), fault.happened());
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay().on('error', () => undefined));
      socket.on('close', () => (sockets.delete(socket), client.end(), upstream.end()));
    }
    client.on('data', (bytes) => {
      sent.push(bytes);
      if (fault?.kind === 'part') return;
      if (armed && placeOf(armed.text, bytes) >= 0 && armed.skip-- === 0) [due, armed] = [armed, undefined];
      if (due && (!isCommit || ['before', 'part'].includes(due.kind) || isCommit(bytes))) [fault, due] = [due];
      if (fault?.kind === 'before') cut();
      else if (fault?.kind === 'part') upstream.write(bytes.subarray(0, placeOf(fault.text, bytes)), cut);
      else upstream.write(bytes);
    });
    upstream.on('data', (bytes) => {
      if (!fault || fault.kind === 'part') return void client.write(bytes);
      upstream.pause();
      if (fault.kind === 'hang') fault.happened();
      else client.write(bytes.subarray(0, fault.kind === 'mid' ? bytes.length >> 1 : 0), cut);
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const cutAll = () => sockets.forEach((socket) => socket.destroy());
  return {
    url: (original) => original.replace(/:\d+(?=\/|$)/, `:${server.address().port}`),
    at: (text, kind, skip = 0) => new Promise((happened) => (armed = { text, kind, skip, happened })),
    times: (text) => Buffer.concat(sent).toString('latin1').split(text).length - 1,
    down: () => ((isDown = true), (armed = undefined), cutAll()),
    up: () => ((isDown = false), (armed = undefined)),
    leadTo: (other) => ((port = other), cutAll()),
    close: () => (server.close(), cutAll()),
  };
}
