import { once } from 'node:events';
import net from 'node:net';

/**
 * A loopback TCP proxy to a loopback port, for network faults.
 *
 *   port, url(original)   where to dial it; url() swaps the port in a URL
 *   stall(), resume()     hold and release all bytes, on open and new connections
 *   cut()                 reset every open connection
 *   refusing              while it is set, each new connection is reset
 *   cutAfter(bytes)       do so once the server has sent that many more bytes
 *   greetings             the first bytes of each connection, as text
 *   recorded              with `records`, all that was sent on each connection, as text
 *   connections, open, bytesUp, bytesDown, and requests (of HTTP)
 *   close()               after which the port refuses
 *
 * With `deafTo`, a connection that starts with that text gets no answer, as from an acceptor that lacks its protocol.
 */
export async function startProxy(targetPort, { deafTo, records } = {}) {
  const sockets = new Set();
  let stalled = false;
  let allowance = Infinity;
  const server = net.createServer((client) => {
    proxy.connections++;
    if (proxy.refusing) return void client.resetAndDestroy();
    const upstream = net.connect(targetPort, '127.0.0.1');
    relay(client, upstream, 'bytesUp');
    relay(upstream, client, 'bytesDown');
  });

  function relay(from, to, counter) {
    sockets.add(from.setNoDelay());
    let greeting;
    const place = counter === 'bytesUp' && records ? proxy.recorded.push('') - 1 : -1;
    from.on('data', (bytes) => {
      if (counter === 'bytesUp' && !greeting) proxy.greetings.push((greeting = bytes.toString('latin1', 0, 7)));
      if (deafTo && greeting?.startsWith(deafTo)) return;
      if (place >= 0) proxy.recorded[place] += bytes.toString('latin1');
      proxy[counter] += bytes.length;
      if (counter === 'bytesUp' && /^(GET|POST|PUT|PATCH|DELETE) \//.test(bytes.toString('latin1', 0, 8)))
        proxy.requests++;
      if (counter === 'bytesUp' || (allowance -= bytes.length) >= 0) return void to.write(bytes);
      const passed = bytes.subarray(0, bytes.length + allowance);
      allowance = Infinity;
      from.pause();
      to.write(passed, proxy.cut);
    });
    from.on('error', () => to.destroy());
    from.on('close', () => {
      sockets.delete(from);
      to.end();
    });
    if (stalled) from.pause();
  }

  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const proxy = {
    port: server.address().port,
    connections: 0,
    greetings: [],
    recorded: [],
    requests: 0,
    bytesUp: 0,
    bytesDown: 0,
    get open() {
      return Math.ceil(sockets.size / 2);
    },
    url: (original) => original.replace(/:\d+(?=\/|$)/, `:${proxy.port}`),
    stall() {
      stalled = true;
      for (const socket of sockets) socket.pause();
    },
    resume() {
      stalled = false;
      for (const socket of sockets) socket.resume();
    },
    cut() {
      for (const socket of sockets) {
        if (socket.connecting || socket.writableEnded || socket.destroyed) socket.destroy();
        else socket.resetAndDestroy();
      }
    },
    cutAfter(bytes) {
      allowance = bytes;
    },
    async close() {
      proxy.cut();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return proxy;
}
