/**
 * The AMQP port of the Solace stand-in. Like the rest of it, it has never been compared with a broker.
 *
 * `copyMode` is what it does with a link that asks for copies: `honours`, `refuses`, `ignores` (it consumes, and says
 * so) or `echoes` (it says `copy`, and consumes). `namesFlows: false` keeps the container id out of SEMP.
 * `hides(message)` passes a message over in a browse, `reverses` browses newest first, `ignoresDrain` never answers one,
 * `mayPublish: false` refuses senders, and `inOtherVpn` keeps its clients out of SEMP's list.
 * `onEvent(name, cut)` is called at each `attach`, `credit` and `delivery`.
 * `harm` lists all that it did to a queue, other than a scratch queue, that a reader must never cause.
 */
import { once } from 'node:events';
import rhea from 'rhea';
import { content, heldBy } from './solaceSpool.js';

export const clientLogin = { amqpUser: 'reader', amqpPassword: 'client-secret' };

const isScratch = ({ name }) => name.startsWith('queuescope.scratch.');
const nameIn = (address) => /^queue:\/\/(.*)$/s.exec(address ?? '')?.[1];

export async function startAmqp(spool, options) {
  const port = { copyMode: 'honours', namesFlows: true, mayPublish: true, ...options };
  Object.assign(port, { clients: new Map(), logins: [], attaches: [], harm: [] });
  const readers = new Map();
  const sockets = new Set();
  const container = rhea.create_container({ id: 'solace', autoaccept: false });
  container.sasl_server_mechanisms.enable_plain((user, password) => {
    port.logins.push({ user, password });
    return user === clientLogin.amqpUser && password === clientLogin.amqpPassword;
  });
  const harm = (endpoint, what) => isScratch(endpoint) || port.harm.push(`${what} ${endpoint.name}`);
  const tell = (name, { socket }) => port.onEvent?.(name, () => socket.destroy());
  let clients = 0;

  function pump(link) {
    const reader = readers.get(link);
    if (!reader) return;
    const { endpoint, browses, sent } = reader;
    const messages = port.reverses && browses ? endpoint.msgs.toReversed() : [...endpoint.msgs];
    for (const message of endpoint.data.egressEnabled ? messages : []) {
      if (sent.has(message) || (browses ? port.hides?.(message) : message[heldBy])) continue;
      // rhea takes credit off only as it writes a delivery.
      if (link.delivery_count + link.credit - reader.drained <= sent.size || !link.sendable()) return;
      sent.add(message);
      if (!browses) {
        harm(endpoint, 'delivered from');
        if (!message.undelivered) message.redeliveryCount++;
        Object.assign(message, { undelivered: false, [heldBy]: link });
        if (link.remote.attach.snd_settle_mode === 1) spool.consume(endpoint, message);
      }
      link.send(message[content] ?? rhea.message.encode({ body: 'x'.repeat(message.attachmentSize) }), undefined, 0);
      tell('delivery', link.connection);
      if (!readers.has(link)) return;
    }
  }

  function unbind(link) {
    const reader = readers.get(link);
    readers.delete(link);
    reader?.flow.close();
    for (const message of reader?.sent ?? []) if (message[heldBy] === link) delete message[heldBy];
  }

  container.on('connection_open', ({ connection }) => {
    const clientName = port.namesFlows ? connection.remote.open.container_id : `#amqp/${++clients}`;
    port.clients.set(connection, { clientName, clientUsername: clientLogin.amqpUser, uptime: 0 });
    connection.socket.setNoDelay().once('close', () => {
      port.clients.delete(connection);
      for (const link of readers.keys()) if (link.connection === connection) unbind(link);
    });
  });

  container.on('sender_open', ({ sender: link, connection }) => {
    const { address, distribution_mode: mode } = link.source;
    const name = nameIn(address);
    const wantsCopies = mode === 'copy';
    port.attaches.push({ name, wantsCopies });
    if (name === undefined || (wantsCopies && port.copyMode === 'refuses'))
      return link.close({ condition: 'amqp:not-implemented', description: 'Unsupported source' });
    if (!spool.queues.has(name)) harm(spool.add(name), 'created');
    const endpoint = spool.queues.get(name);
    const { permission, owner, accessType } = endpoint.data;
    if (permission === 'no-access' && owner !== clientLogin.amqpUser)
      return link.close({ condition: 'amqp:unauthorized-access', description: 'Permission Not Allowed' });
    const browses = wantsCopies && port.copyMode === 'honours';
    if (!browses && accessType === 'exclusive') harm(endpoint, 'bound as a consumer to');
    link.set_source({ address, distribution_mode: wantsCopies && port.copyMode !== 'ignores' ? 'copy' : 'move' });
    const { clientName } = port.clients.get(connection);
    const flow = spool.bind(endpoint, { clientName, activityState: browses ? 'active-browser' : 'active-consumer' });
    readers.set(link, { endpoint, browses, flow, sent: new Set(), drained: 0 });
    tell('attach', connection);
  });

  container.on('sender_flow', ({ sender: link, connection }) => {
    const reader = readers.get(link);
    if (!reader || link.credit === 0) return;
    if (!reader.browses) harm(reader.endpoint, 'gave credit to consume from');
    tell('credit', connection);
    pump(link);
  });
  container.on('sendable', ({ sender }) => pump(sender));
  container.on('sender_draining', ({ sender: link }) => {
    if (port.ignoresDrain) return;
    pump(link);
    const reader = readers.get(link);
    if (reader) reader.drained = link.delivery_count + link.credit - reader.sent.size;
    link.set_drained(true);
  });
  for (const outcome of ['accepted', 'rejected', 'released', 'modified', 'settled'])
    container.on(outcome, () => port.harm.push(`${outcome} a delivery`));
  container.on('sender_close', ({ sender }) => unbind(sender));

  container.on('receiver_open', ({ receiver: link }) => {
    const { address } = link.target;
    if (!port.mayPublish)
      return link.close({ condition: 'amqp:unauthorized-access', description: 'Publish ACL Denied' });
    link.set_target({ address });
    // rhea decodes a message and drops its bytes, unless it is of another format.
    const { incoming } = link.session;
    const take = incoming.on_transfer.bind(incoming);
    incoming.on_transfer = (frame, receiver) =>
      take({ ...frame, performative: withOtherFormat(frame.performative) }, receiver);
  });
  container.on('message', ({ receiver, delivery, message: raw }) => {
    const endpoint = spool.queues.get(nameIn(receiver.target.address));
    if (!endpoint) return delivery.reject({ condition: 'amqp:not-found', description: 'Queue Not Found' });
    if (port.discards || !endpoint.data.ingressEnabled) endpoint.data.disabledDiscardedMsgCount++;
    else spool.put(endpoint, Buffer.from(raw));
    delivery.accept();
  });
  for (const event of ['error', 'protocol_error', 'disconnected', 'connection_error'])
    container.on(event, () => undefined);
  spool.onPublish = () => queueMicrotask(() => [...readers.keys()].forEach(pump));

  const server = container
    .listen({ host: '127.0.0.1', port: 0, autoaccept: false, session_buffer_size: 10_000 })
    .unref();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  await once(server, 'listening');
  port.number = server.address().port;
  port.url = `amqp://127.0.0.1:${port.number}`;
  port.cut = () => sockets.forEach((socket) => socket.destroy());
  port.stop = () => (server.close(), port.cut());
  return port;
}

const withOtherFormat = (performative) => Object.create(performative, { message_format: { value: 1 } });
