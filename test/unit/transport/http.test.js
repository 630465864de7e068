import assert from 'node:assert/strict';
import dns from 'node:dns';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import net from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { mock } from 'node:test';
import { TLSSocket } from 'node:tls';
import fc from 'fast-check';
import { keysOf, quote } from '../../../src/brokers/artemis/objectName.ts';
import { dialFailure } from '../../../src/transport/dialFailure.ts';
import { HttpClient } from '../../../src/transport/http/client.ts';
import { openJolokia } from '../../../src/transport/jolokia/discovery.ts';
import { takeLongText } from '../../../src/transport/jolokia/longText.ts';
import { parseJson } from '../../../src/transport/json.ts';
import { proxyFor } from '../../../src/transport/proxy.ts';
import { tlsOptions } from '../../../src/transport/tls.ts';
import { certificate } from '../../support/certificates.js';
import { forwardProxy, serve } from '../../support/httpServers.js';

const { signal } = new AbortController();
const endpoint = (more) => ({
  kind: 'artemis',
  login: { user: 'u', password: 'p' },
  tls: {},
  timeoutMs: 20_000,
  ...more,
});

async function post(url, more, { cancel = signal, maxBytes } = {}) {
  const client = await HttpClient.open(new URL(url), endpoint(more), maxBytes);
  return client.send({ method: 'POST', path: '/x', body: '{}' }, cancel).finally(() => void client.close());
}

describe('HTTP to a broker', () => {
  let folder, issuer;
  const servers = [];
  const started = async (starting) => servers[servers.push(await starting) - 1];
  const ok = (_, response) => response.end('ok');
  before(async () => {
    folder = await mkdtemp(path.join(tmpdir(), 'queuescope-'));
    issuer = certificate(folder, 'ca');
  });
  after(async () => {
    for (const server of servers) server.close();
    await rm(folder, { recursive: true });
  });

  it('names a refused port, and the machine that dialled', async () => {
    const server = await serve(ok);
    server.close();
    await assert.rejects(post(server.url, { dialledFrom: 'the container dev' }), {
      kind: 'refused',
      message: new RegExp(`:${server.port} was refused.*from the container dev`),
    });
  });

  it('names a host that is not found', async () => {
    const { lookup } = dns;
    dns.lookup = (_, __, done) =>
      process.nextTick(done, Object.assign(new Error('getaddrinfo'), { code: 'ENOTFOUND' }));
    try {
      await assert.rejects(post('http://mq.test'), { kind: 'name-not-found', message: /mq\.test was not found/ });
    } finally {
      dns.lookup = lookup;
    }
  });

  it('times out on a reply that never ends, and can be cancelled', async () => {
    const stop = new AbortController();
    const server = await started(serve((_, response) => response.write('[')));
    await assert.rejects(post(server.url, { timeoutMs: 100 }), { kind: 'timeout' });
    server.server.on('request', () => stop.abort());
    await assert.rejects(post(server.url, {}, { cancel: stop.signal }), { kind: 'cancelled' });
  });

  it('does not send a request again when the connection drops', async () => {
    const server = await started(serve((request) => request.socket.destroy(), certificate(folder, 'rude', { issuer })));
    await assert.rejects(post(server.url, { tls: { ca: issuer.file('pem') } }), { kind: 'unreachable' });
    assert.equal(server.requests.length, 1);
  });

  it('refuses a reply over the cap', async () => {
    const server = await started(serve((_, response) => response.end(Buffer.alloc(2049))));
    await assert.rejects(post(server.url, {}, { maxBytes: 2048 }), { kind: 'limit' });
  });

  it('reports a redirect instead of taking the login there', async () => {
    const other = await started(serve(ok));
    const server = await started(
      serve((_, response) => response.writeHead(307, { location: `${other.url}/sso?token=1` }).end()),
    );
    const opening = openJolokia(endpoint({ managementUrl: server.url }), { paths: ['jolokia'], pages: [] }, signal);
    await assert.rejects(opening, { kind: 'not-management', message: /a redirect to http:\S+\/sso\)/ });
    assert.deepEqual(other.requests, []);
  });

  it('tells an expired certificate, a missing client certificate and a port without TLS apart', async () => {
    const tls = { ca: issuer.file('pem') };
    const expired = await started(serve(ok, certificate(folder, 'old', { issuer, days: -1 })));
    await assert.rejects(post(expired.url, { tls }), { kind: 'certificate-expired' });
    const strict = await started(
      serve(ok, { ...certificate(folder, 'strict', { issuer }), ca: issuer.cert, requestCert: true }),
    );
    await assert.rejects(post(strict.url, { tls }), {
      kind: 'certificate-client',
      message: /requires a client certificate/,
    });
    const plain = await started(serve(ok));
    await assert.rejects(post(plain.url.replace('http', 'https')), /does not speak TLS/);
  });

  it('names the client certificate where a server hangs up without an alert, and TLS does not tell of its request', async () => {
    const server = await started(
      serve(ok, { ...certificate(folder, 'mute', { issuer }), ca: issuer.cert, requestCert: true }),
    );
    // As Java's own web server does, this front drops the alert: it ends the line where the client's handshake ends.
    const front = net.createServer((client) => {
      const upstream = net.connect(server.port, '127.0.0.1').on('error', () => undefined);
      let flights = 0;
      client.on('error', () => undefined).on('close', () => upstream.destroy());
      client.on('data', (bytes) => (++flights === 1 ? upstream.write(bytes) : client.end()));
      upstream.on('data', (bytes) => client.write(bytes));
    });
    servers.push(front);
    await once(front.listen(0, '127.0.0.1'), 'listening');
    const silent = mock.method(TLSSocket.prototype, 'getSharedSigalgs', () => []);
    await assert
      .rejects(post(`https://127.0.0.1:${front.address().port}`, { tls: { ca: issuer.file('pem') } }), {
        kind: 'certificate-client',
        message: /requires a client certificate/,
      })
      .finally(() => silent.mock.restore());
  });

  it("reads BoringSSL's reasons, which Electron gives", () => {
    for (const [reason, kind, message] of [
      ['TLSV1_ALERT_CERTIFICATE_REQUIRED', 'certificate-client', /requires a client certificate/],
      ['SSLV3_ALERT_BAD_CERTIFICATE', 'certificate-client', /requires a client certificate/],
      ['HANDSHAKE_FAILURE_ON_CLIENT_HELLO', 'certificate-client', /shares no cipher/],
      ['KEY_USAGE_BIT_INCORRECT', 'certificate-trust', /digitalSignature/],
      ['TLSV1_ALERT_PROTOCOL_VERSION', 'unreachable', /no TLS version/],
      ['WRONG_VERSION_NUMBER', 'unreachable', /does not speak TLS/],
    ]) {
      const error = Object.assign(new Error(`write EPROTO error:10000410:SSL routines:OPENSSL_internal:${reason}:`), {
        code: 'EPROTO',
      });
      assert.throws(
        () => {
          throw dialFailure(error, new URL('https://mq.test'), endpoint());
        },
        { kind, message },
      );
    }
  });

  it('takes PEM as Windows and YAML leave it, and asks for the passphrase of an encrypted key', async () => {
    const client = certificate(folder, 'client', { issuer });
    const server = await started(
      serve(ok, { ...certificate(folder, 'picky', { issuer }), ca: issuer.cert, requestCert: true }),
    );
    const key = client.privateKey.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase: 'right' });
    const tls = { ca: path.join(folder, 'wide.pem'), cert: path.join(folder, 'indented.pem') };
    await writeFile(tls.ca, `\ufeff${issuer.cert.replaceAll('\n', '\r\n')}`, 'utf16le');
    await writeFile(tls.cert, (client.cert + key).replace(/^/gm, '    '));
    assert.equal((await post(server.url, { tls: { ...tls, passphrase: 'right' } })).text, 'ok');
    for (const passphrase of [undefined, 'wrong'])
      await assert.rejects(tlsOptions({ ...tls, passphrase }), /passphrase of .*indented\.pem is missing or wrong/);
  });

  it('names a certificate file that is missing or of the wrong sort', async () => {
    const [one, other] = ['one', 'other'].map((name) => certificate(folder, name, { issuer }));
    await assert.rejects(tlsOptions({ ca: path.join(folder, 'absent.pem') }), /absent\.pem does not exist/);
    await assert.rejects(tlsOptions({ ca: one.file('key') }), /holds no certificate/);
    await assert.rejects(tlsOptions({ cert: one.file('pem'), key: other.file('key') }), /does not belong/);
  });

  it('tunnels TLS through a proxy with the private CA, and keeps the login from the proxy', async () => {
    const server = await started(serve(ok, certificate(folder, 'named', { issuer, hosts: ['mq.test'] })));
    const proxy = await started(forwardProxy(server.port));
    const reply = await post('https://mq.test:8443', {
      tls: { ca: issuer.file('pem') },
      proxy: { url: proxy.url, noProxy: [] },
    });
    assert.deepEqual(
      [reply.text, proxy.requests[0].url, proxy.requests[0].headers.authorization],
      ['ok', 'mq.test:8443', undefined],
    );
  });

  it('blames the proxy when it is the proxy that refuses', async () => {
    const proxy = await serve((_, response) => response.writeHead(407).end());
    const through = () => post('http://mq.test', { proxy: { url: proxy.url, noProxy: [] } });
    await assert.rejects(through(), /proxy would not connect.*407/);
    proxy.close();
    await assert.rejects(through(), {
      kind: 'refused',
      message: new RegExp(`proxy cannot be reached.*:${proxy.port}`),
    });
  });

  it('leaves loopback and the exempt hosts out of the proxy', () => {
    const proxied = (host) =>
      Boolean(proxyFor(new URL(`http://${host}`), { url: 'proxy.test:3128', noProxy: ['.corp.test', 'one.test:81'] }));
    assert.deepEqual(['localhost', 'mq.corp.test', 'one.test:81', 'one.test', 'notcorp.test'].map(proxied), [
      false,
      false,
      false,
      true,
      true,
    ]);
  });
});

describe('the text of management replies', () => {
  it('keeps every digit of a whole number', () => {
    const read = (long) => (Number.isSafeInteger(Number(long)) ? Number(long) : long);
    const exact = (long) =>
      assert.deepEqual(parseJson(`{"a":[${long},"${long}",1.5e3]}`), { a: [read(long), String(long), 1500] });
    fc.assert(fc.property(fc.bigInt(-(2n ** 63n), 2n ** 63n), exact), {
      seed: 1,
      examples: [[2n ** 53n + 1n], [2n ** 53n - 1n]],
    });
  });

  it('reads a long text in pieces, wherever its escapes fall', async () => {
    const { signal } = new AbortController();
    const unit = fc.constantFrom('\\', '"', '\u0001', '\n', 'u', 'é', '😀', '\ud83d', 'plain text');
    const exact = async (pattern) => {
      const value = pattern.repeat(Math.ceil(1_100_000 / pattern.length));
      const taken = await takeLongText(JSON.stringify([{ timestamp: 1, value, status: 200 }]), signal);
      assert.ok(taken.text === value);
      assert.equal(taken.rest, '[{"timestamp":1,"value":"","status":200}]');
    };
    const options = { seed: 1, numRuns: 25, examples: [['\\'], ['x'], ['\u0001']] };
    await fc.assert(fc.asyncProperty(fc.string({ unit, minLength: 1 }), exact), options);
  });

  it('takes no long text from a reply with two values, or from one that is cut', async () => {
    const { signal } = new AbortController();
    const entry = { value: 'x'.repeat(1_100_000), status: 200 };
    for (const reply of [JSON.stringify([entry, entry]), JSON.stringify([entry]).slice(0, -1)])
      assert.equal(await takeLongText(reply, signal), undefined);
  });

  it('keeps a key named __proto__ beside a long number', () => {
    assert.deepEqual(Object.entries(parseJson('{"__proto__":"x","n":9007199254740993}')), [
      ['__proto__', 'x'],
      ['n', 9007199254740993n],
    ]);
  });

  it('gives back any name that was quoted into an object name', () => {
    const name = fc.string({ unit: fc.constantFrom(...'an\\"*?,=:\n ') });
    fc.assert(
      fc.property(name, (text) => keysOf(`d:a=${quote(text)},b=c`).get('a') === text),
      { seed: 1 },
    );
  });
});
