import { once } from 'node:events';
import net from 'node:net';

/**
 * A loopback TCP proxy that faults one chosen request, in HTTP or AMQP.
 *
 *   url(original)           where to dial it
 *   at(text, fault, skip)   faults the first request that holds this text, after `skip` others, and resolves then.
 *                           'before' never delivers it, 'after' delivers it and drops its reply, 'mid' passes part
 *                           of the reply, and 'hang' holds the reply back and leaves the connection open
 *   times(text)             how often clients have sent this text
 *   leadTo(port)            cuts every connection, and leads elsewhere from now on
 */
export async function startCutter(port) {
  const sockets = new Set();
  const sent = [];
  let armed;
  const server = net.createServer((client) => {
    const upstream = net.connect(port, '127.0.0.1');
    let fault;
    const cut = () => (client.destroy(), upstream.destroy(), fault.happened());
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay().on('error', () => undefined));
      socket.on('close', () => (sockets.delete(socket), client.end(), upstream.end()));
    }
    client.on('data', (bytes) => {
      sent.push(bytes);
      if (armed && bytes.includes(armed.text) && armed.skip-- === 0) [fault, armed] = [armed, undefined];
      if (fault?.kind === 'before') cut();
      else upstream.write(bytes);
    });
    upstream.on('data', (bytes) => {
      if (!fault) return void client.write(bytes);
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
    leadTo: (other) => ((port = other), cutAll()),
    close: () => (server.close(), cutAll()),
  };
}
