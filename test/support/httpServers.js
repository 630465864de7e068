import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';

/** A loopback server that records each request's URL and headers. With `tls` it speaks HTTPS. */
export async function serve(handler, tls) {
  const requests = [];
  const record = (request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    handler(request, response);
  };
  const server = tls ? https.createServer(tls, record) : http.createServer(record);
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address();
  const close = () => server.close().closeAllConnections();
  return { server, port, url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, requests, close };
}

function forward(request, response, port, path) {
  const { method, headers } = request;
  const upstream = http.request({ host: '127.0.0.1', port, path, method, headers }, (reply) => {
    reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  });
  request.pipe(upstream.on('error', () => response.writeHead(502).end()));
}

/** Serves a loopback port under `prefix`, and nothing outside it. */
export function reverseProxy(port, prefix, tls) {
  return serve((request, response) => {
    if (request.url.startsWith(`${prefix}/`)) forward(request, response, port, request.url.slice(prefix.length));
    else response.writeHead(404).end();
  }, tls);
}

/** An HTTP proxy that takes every host name to mean one loopback port. */
export async function forwardProxy(port) {
  const proxy = await serve((request, response) =>
    forward(request, response, port, request.url.replace(/^http:\/\/[^/]+/, '')),
  );
  proxy.server.on('connect', ({ url, headers }, client) => {
    proxy.requests.push({ url, headers });
    const upstream = net.connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    client
      .on('error', () => upstream.destroy())
      .pipe(upstream.on('error', () => client.destroy()))
      .pipe(client);
  });
  return proxy;
}
