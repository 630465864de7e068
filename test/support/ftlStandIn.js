import { basicLogin, standIn } from './standIn.js';

const refuse = (status, message) => ({ status, body: { status, message, details: [] } });
const ok = (body) => ({ status: 200, body });
const messageSize = 100;

/** What the examples in the 6.x manuals have of a durable. */
const oldFields =
  /^(name|store|cluster|matcher|template_name|client_id|durable_id|type|dynamic|subscribers|(swap_)?message_(count|size))$/;

/**
 * A stateful stand-in for FTL's web API. It is written from the manual, and has never been compared with a server.
 * These may be given, or changed on the result: `clusters` (their stores, by name), `lists` (the lists of destinations
 * that it serves), `old` (answer as 6.x does), `lost` (clusters without a quorum), `guest` (refuse commands) and
 * `cap` (cut every list of durables at this many).
 */
export async function startFtl(options = {}) {
  const login = { user: 'admin', password: 'secret' };
  let lastId = 0;
  const server = {
    ...{ clusters: { main: ['sales', 'audit'] }, lists: ['topics', 'queues', 'maps'], lost: [] },
    ...options,
    durables: [],

    /** `pending` and `retained` are its messages; any other attribute goes out as it is. */
    add(destination, { name = destination, store = 'sales', cluster = 'main', ...attributes } = {}) {
      const type = { Q: 'shared', M: 'map' }[/^([QM]):/.exec(destination)?.[1]] ?? 'standard-with-prefetch';
      const matcher = JSON.stringify(destination ? { _ftldest: destination } : {});
      const durable = {
        name,
        store,
        cluster,
        destination,
        matcher,
        type,
        durable_id: ++lastId,
        pending: 0,
        retained: 0,
        ...attributes,
      };
      durable.inbound_message_count ??= durable.pending + durable.retained;
      server.durables.push(durable);
      return durable;
    },

    subscribe(durable, num_unacked = 0) {
      const subscriber = {
        sub_id: ++lastId,
        client_id: 51_000 + lastId,
        last_acked: 7,
        last_dispatched: 9,
        last_send: 9,
        num_unacked,
      };
      (durable.subscribers ??= []).push(subscriber);
      return { close: () => delete durable.subscribers };
    },
  };

  function describe({ pending, retained, ...durable }) {
    const zeros = [
      ...['swap_message_count', 'swap_message_size', 'total_redeliveries', 'expiration_count', 'browser_count'],
      ...['inbound_messages_per_sec', 'outbound_messages_per_sec', 'outbound_message_count', 'outbound_byte_count'],
      ...['inbound_bytes_per_sec', 'outbound_bytes_per_sec'],
      ...['client_id', 'message_limit', 'max_delivery', 'durable_ttl', 'message_ttl', 'retention_time'],
    ];
    const row = {
      ...Object.fromEntries(zeros.map((key) => [key, 0])),
      ...{ template_name: `${durable.store}.>`, dynamic: true, bytelimit: '', last_sub_remove_time: 42_000 },
      ...{ message_count: pending + retained, message_size: (pending + retained) * messageSize },
      ...{ unacked_message_count: pending, unacked_message_size: pending * messageSize },
      inbound_byte_count: durable.inbound_message_count * messageSize,
      ...durable,
    };
    return server.old ? Object.fromEntries(Object.entries(row).filter(([key]) => oldFields.test(key))) : row;
  }

  const listOf = (durables) => ok({ durables: durables.slice(0, server.cap).map(describe) });
  const inStore = (cluster, store) =>
    server.durables.filter((each) => each.cluster === cluster && each.store === store);

  function storeOf(cluster, name) {
    const durables = inStore(cluster, name);
    const message_count = durables.reduce((sum, { pending, retained }) => sum + pending + retained, 0);
    const sizes = {
      message_size: message_count * messageSize,
      swap_message_count: 0,
      swap_message_size: 0,
      bytelimit: '50000000',
    };
    return { name, cluster, store_leader: `${cluster}-1`, durable_count: durables.length, message_count, ...sizes };
  }

  function quorumOf(cluster) {
    const all = [1, 2, 3].map((number) => `${cluster}-${number}`);
    const present = server.lost.includes(cluster) ? 1 : 3;
    return {
      ...{ set_name: '_setA', have_quorum: present > 1, leader: present > 1 ? all[0] : '', errors: [] },
      ...{ max_member_count: 3, min_member_count: 2, current_member_count: present },
      ...{ members_in_quorum: all.slice(0, present), members_not_in_quorum: all.slice(present) },
    };
  }

  /** As the manual has it, a command that names nothing takes the whole store. */
  function command(durables, { cmd, args }) {
    if (server.guest) return refuse(403, 'Forbidden');
    const names = args?.[0]?.names ?? [];
    for (const durable of durables.filter(({ name }) => names.length === 0 || names.includes(name))) {
      if (cmd.startsWith('purge')) durable.pending = 0;
      else if (cmd.startsWith('rewind'))
        Object.assign(durable, { pending: durable.pending + durable.retained, retained: 0 });
      else server.durables.splice(server.durables.indexOf(durable), 1);
    }
    return { status: 204 };
  }

  function answer({ method, path, headers, body }) {
    if (headers.authorization !== (server.token ? `Bearer ${server.token}` : basicLogin(login)))
      return refuse(401, 'Unauthorized');
    if (!path.startsWith('/api/v1/persistence/')) return refuse(404, 'Not found');
    const [list, cluster, part, store, below] = path.split('/').slice(4).map(decodeURIComponent);
    if (list !== 'clusters') {
      if (server.old || !server.lists.includes(list)) return refuse(404, 'Not found');
      const prefix = { topics: /^(?![QM]:)./, queues: /^Q:/, maps: /^M:/ }[list];
      return listOf(
        server.durables.filter((each) => prefix.test(each.destination ?? '') && !server.lost.includes(each.cluster)),
      );
    }
    if (cluster === undefined)
      return ok({
        clusters: Object.entries(server.clusters).map(([name, stores]) => ({ name, servers: [`${name}-1`], stores })),
      });
    const stores = server.clusters[cluster];
    if (!stores) return refuse(404, 'No such cluster');
    if (part === 'quorum') return ok(quorumOf(cluster));
    if (part === 'servers') {
      const describeServer = (client_name) => ({
        client_name,
        host: `${client_name}.example`,
        status_label: 'Running',
        version: '7.3.0 V4',
      });
      return ok({ servers: quorumOf(cluster).members_in_quorum.map(describeServer) });
    }
    if (server.lost.includes(cluster)) return refuse(500, 'No quorum');
    if (store === undefined) return ok({ stores: stores.map((name) => storeOf(cluster, name)) });
    if (!stores.includes(store)) return refuse(404, 'No such store');
    if (method === 'POST') return command(inStore(cluster, store), body);
    return below === 'durables' ? listOf(inStore(cluster, store)) : refuse(404, 'Not found');
  }

  Object.assign(server, await standIn(answer));
  server.connection = (changes) => ({ name: 'ftl', kind: 'ftl', managementUrl: server.url, ...login, ...changes });
  return server;
}
