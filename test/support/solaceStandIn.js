import { clientLogin, startAmqp } from './solaceAmqp.js';
import { heldBy, Spool, words } from './solaceSpool.js';
import { basicLogin, standIn } from './standIn.js';

/** The exchanges of every stand-in of this process, for the conformance check. */
export const everyExchange = [];

const statuses = {
  2: 'FAIL',
  6: 'NOT_FOUND',
  10: 'ALREADY_EXISTS',
  11: 'INVALID_PARAMETER',
  72: 'UNAUTHORIZED',
  89: 'NOT_ALLOWED',
  535: 'INVALID_PATH',
};

export function sempError(code, description, status = 400) {
  const error = { code, status: statuses[code], description };
  return { status, body: { meta: { error, request: { method: 'GET', uri: '/' }, responseCode: status } } };
}

export const sempAccepts = { status: 200, body: { meta: { request: { method: 'PUT', uri: '/' }, responseCode: 200 } } };

const notFound = (what) => sempError(6, `Could not find match for ${what}`);
const cursorAt = (index) => `<rpc a="#b c"><from>${index}</from>+&</rpc>`;

/**
 * A stateful stand-in for SEMP v2. It is written from the specification, and has never been compared with a broker.
 * These may be given, or changed on the result: `vpns`, `accessLevel`, `sempVersion`, `replayLogs`, `token`,
 * `counts` (the collections whose size an endpoint tells), `totals` (whether a list tells its length),
 * `oddPages` (short pages, with an empty one after each) and `linkHost` (where `nextPageUri` points).
 * With `amqp`, which holds the options of solaceAmqp.js, it has that port as `amqp`, and its connection uses it.
 */
export async function startSolace(options = {}) {
  const login = { user: 'admin', password: 'secret' };
  const spool = new Spool('shop');
  const broker = {
    ...{ vpns: { shop: 'up' }, accessLevel: 'read-write', sempVersion: '2.39', replayLogs: ['log'] },
    ...{ counts: ['msgs', 'txFlows'], totals: true, oddPages: false },
    ...options,
    spool,
    sessions: new Set(),
    logins: 0,
  };

  const ok = (parts = {}, meta = {}) => ({
    status: 200,
    body: { ...parts, meta: { ...sempAccepts.body.meta, ...meta } },
  });

  function page(request, items, dataOf = (item) => item, collectionsOf) {
    const query = new URLSearchParams(request.query);
    const count = Number(query.get('count') ?? 10);
    const [, from = 0, empty] = /<from>(\d+)(!)?<\/from>\+&/.exec(query.get('cursor') ?? cursorAt(0)) ?? [];
    if (count > 100 || from === 0) return sempError(11, 'Bad count or cursor');
    const shown = empty
      ? []
      : items.slice(Number(from), Number(from) + (broker.oddPages ? Math.min(count, 37) : count));
    const end = Number(from) + shown.length;
    const cursorQuery = broker.oddPages && !empty ? cursorAt(`${end}!`) : end < items.length && cursorAt(end);
    const nextPageUri = `${broker.linkHost ?? broker.url}${request.path}?cursor=${encodeURIComponent(cursorQuery)}`;
    return ok(
      { data: shown.map(dataOf), collections: collectionsOf && shown.map(collectionsOf) },
      {
        count: broker.totals ? items.length : undefined,
        paging: cursorQuery ? { cursorQuery, nextPageUri } : undefined,
      },
    );
  }

  const sizesOf = (endpoint) =>
    Object.fromEntries(
      ['msgs', 'txFlows'].map((name) => [name, broker.counts.includes(name) ? { count: endpoint[name].length } : {}]),
    );

  function vpnOf(msgVpnName) {
    const msgs =
      msgVpnName === spool.vpn
        ? [...spool.queues.values(), ...spool.topicEndpoints.values()].flatMap((each) => each.msgs)
        : [];
    const msgSpoolUsage = msgs.reduce((sum, { attachmentSize }) => sum + attachmentSize, 0);
    const limits = { maxMsgSpoolUsage: 1500, maxConnectionCount: 100, maxEndpointCount: 1000 };
    const stats = { msgSpoolUsage, msgSpoolMsgCount: msgs.length, rxMsgRate: 12, txMsgRate: 9 };
    const amqp = { serviceAmqpPlainTextListenPort: broker.amqp?.number ?? 0, serviceAmqpPlainTextUp: !!broker.amqp };
    return { msgVpnName, state: broker.vpns[msgVpnName], enabled: true, ...limits, ...stats, ...amqp };
  }

  function read(request, collection, name, below, id) {
    const all = spool[collection];
    if (name === undefined) return page(request, [...all.values()], (each) => spool.describe(each), sizesOf);
    const endpoint = all.get(name);
    if (!below)
      return endpoint ? ok({ data: spool.describe(endpoint), collections: sizesOf(endpoint) }) : notFound(name);
    if (!endpoint) return below === 'msgs' ? sempError(2, `No queue named '${name}' exists`) : page(request, []);
    const named = (item) => ({ ...endpoint.identity, ...item });
    if (id === undefined) return page(request, endpoint[below], named);
    const message = endpoint.msgs.find(({ msgId }) => String(msgId) === id);
    return message ? ok({ data: named(message) }) : notFound(`msgId ${id}`);
  }

  function act({ body }, endpoint, action, id) {
    if (!body) return sempError(11, 'A body is required');
    const { data } = endpoint;
    if (action === 'msgs') {
      const index = endpoint.msgs.findIndex(({ msgId }) => String(msgId) === id);
      if (index < 0) return notFound(`msgId ${id}`);
      data.deletedMsgCount += endpoint.msgs.splice(index, 1).length;
    } else if (action === 'deleteMsgs') data.deletedMsgCount += endpoint.msgs.splice(0).length;
    else if (action === 'startReplay') {
      if (!broker.replayLogs.includes(body.replayLogName)) return notFound('replay log');
      Object.assign(endpoint, { msgs: [], txFlows: [] });
      Object.assign(data, { replayStartCount: data.replayStartCount + 1, replayState: 'complete' });
      spool.publish(endpoint, spool.logged.get(endpoint) ?? 0, { msgId: 0 });
    } else {
      const source =
        action === 'copyMsgFromQueue'
          ? spool.queues.get(body.sourceQueueName)
          : spool.topicEndpoints.get(body.sourceTopicEndpointName);
      const message = source?.msgs.find((each) => each.replicationGroupMsgId === body.replicationGroupMsgId);
      if (!message) return notFound('message');
      if (data.ingressEnabled) spool.publish(endpoint, 1, { ...message, [heldBy]: undefined });
      else data.disabledDiscardedMsgCount++;
    }
    return ok();
  }

  function route(request, session) {
    const { method } = request;
    const [, semp, , api, ...path] = request.path.split('/').map(decodeURIComponent);
    if (semp !== 'SEMP') return { status: 404, body: '<html>Not found</html>' };
    const fixed = {
      '': () => ok({ data: { version: '10.7.1.60' } }),
      'about/api': () => ok({ data: { platform: 'VMR', sempVersion: broker.sempVersion } }),
      'about/user/msgVpns': () =>
        page(request, Object.keys(broker.vpns), (msgVpnName) => ({ msgVpnName, accessLevel: broker.accessLevel })),
      'about/user/logout': () => (broker.sessions.delete(session), ok()),
      msgVpns: () => page(request, Object.keys(broker.vpns), vpnOf),
    }[path.join('/')];
    if (fixed) return fixed();
    const [, vpn, collection, name, below, id] = path;
    if (!broker.vpns[vpn]) return notFound(`msgVpnName ${vpn}`);
    if (!collection) return ok({ data: vpnOf(vpn) });
    if (collection === 'clients')
      return page(request, broker.amqp?.inOtherVpn ? [] : [...broker.amqp.clients.values()]);
    if (collection === 'replayLogs')
      return page(request, broker.replayLogs, (replayLogName) => ({ replayLogName, egressEnabled: true }));
    if (
      !words[collection] ||
      !/^(|msgs|txFlows|subscriptions|deleteMsgs|startReplay|copyMsgFrom\w+)$/.test(below ?? '')
    )
      return sempError(535, 'No paths found');
    if (api === 'monitor') return read(request, collection, name, below, id);
    if (broker.accessLevel !== 'read-write') return sempError(72, 'Authorization failed', 403);
    if (method === 'POST') {
      const { queueName, ...settings } = request.body;
      if (spool.queues.has(queueName)) return sempError(10, 'Queue already exists');
      spool.add(queueName, { ingressEnabled: false, egressEnabled: false, permission: 'no-access', ...settings });
      return ok();
    }
    const endpoint = spool[collection].get(name);
    if (!endpoint) return notFound(name);
    if (api === 'action') return act(request, endpoint, below, id);
    if (method === 'DELETE') spool[collection].delete(name);
    else Object.assign(endpoint.data, request.body);
    return ok();
  }

  function answer(request) {
    const { authorization, cookie } = request.headers;
    const session = /Session=(\w+)/.exec(cookie ?? '')?.[1];
    if (broker.token && authorization === `Bearer ${broker.token}`) return route(request);
    if (session ? !broker.sessions.has(session) : authorization !== basicLogin(login))
      return sempError(72, 'Authorization failed', 401);
    if (session) return route(request, session);
    const started = `s${++broker.logins}`;
    broker.sessions.add(started);
    return { ...route(request, started), headers: { 'set-cookie': `Session=${started}; Path=/; HttpOnly` } };
  }

  const semp = await standIn(answer);
  const amqp = options.amqp && (await startAmqp(spool, options.amqp));
  Object.assign(broker, semp, { amqp, stop: () => (semp.stop(), amqp?.stop()) });
  everyExchange.push(broker.exchanges);
  broker.connection = (changes) => ({
    name: 'solace',
    kind: 'solace',
    managementUrl: broker.url,
    vpn: 'shop',
    ...login,
    ...(amqp && { amqpUrl: amqp.url, ...clientLogin }),
    ...changes,
  });
  return broker;
}
