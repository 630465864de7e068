import type { Inventory, LateCount } from '../../model/capabilities/inventory';
import { invalid, isKind, notFound, recover } from '../../base/errors';
import type { Consumer, Queue } from '../../model/topology';
import type { Badge } from '../../model/view/cells';
import { textIn, type Native } from '../native';
import {
  endpointKinds,
  findEndpoint,
  kindOf,
  pathOf,
  requiredIn,
  toConsumer,
  toQueue,
  type EndpointKind,
} from './endpoints';
import { readVpn, type Vpn } from './vpn';

/** A broker that leaves counts out of its list is asked for this many of them at once. The rest are left to `lateCount`. */
export const mostCountRequests = 20;

const signKeys = ['msgSpoolUsage', 'spooledMsgCount', 'deletedMsgCount', 'bindSuccessCount'];

interface Listed {
  kind: EndpointKind;
  native: Native;
}

function vpnMarks(native: Native): Badge[] {
  if (native.state !== 'down') return [];
  const hint = `The message VPN ${textIn(native, 'msgVpnName')} is down, so no client can use it.`;
  return [{ label: 'Down', tone: 'error', icon: 'error', hint }];
}

/** From one page: its total where it has one, or else its length where it is the only page. */
async function countOf(vpn: Vpn, queue: Queue, what: string, signal: AbortSignal): Promise<number | null> {
  for await (const { total, rows, cursor } of vpn.semp.pages(pathOf(vpn, queue, what), signal)) {
    return total ?? (cursor === null ? rows.length : null);
  }
  return null;
}

/** A count that cannot be read stays unknown, and its queue is still listed. */
async function withCounts(vpn: Vpn, listed: readonly Listed[], signal: AbortSignal): Promise<Queue[]> {
  const wanted = ['msgs', 'txFlows'].flatMap((what) =>
    listed.filter(({ native }) => native[`${what}.count`] === undefined).map((each) => ({ what, ...each })),
  );
  await Promise.all(
    wanted.slice(0, mostCountRequests).map(async ({ what, kind, native }) => {
      native[`${what}.count`] = await countOf(vpn, toQueue(kind, native), what, signal).catch((error: unknown) => {
        if (isKind(error, 'login', 'cancelled')) throw error;
        return null;
      });
    }),
  );
  const unasked = new Set(wanted.slice(mostCountRequests).map(({ native }) => native));
  return listed.map(({ kind, native }) => ({
    ...toQueue(kind, native),
    place: vpn.name,
    ...(unasked.has(native) && { countsSign: signKeys.map((key) => native[key]).join() }),
  }));
}

async function lateCount(vpn: Vpn, queue: Queue, signal: AbortSignal): Promise<LateCount> {
  const count = (what: string) =>
    vpn.semp.pace
      .inBackground(() => countOf(vpn, queue, what, signal), signal)
      .catch(
        recover(
          null,
          'broker',
          'not-found',
          'not-permitted',
          'unexpected-reply',
          'unsupported',
          'invalid-input',
          'unsafe',
          'limit',
        ),
      );
  const [messageCount, consumerCount] = await Promise.all([
    queue.messageCount ?? count('msgs'),
    queue.consumerCount ?? count('txFlows'),
  ]);
  return { messageCount, consumerCount };
}

async function listQueues(vpn: Vpn, signal: AbortSignal): Promise<Queue[]> {
  const lists = await Promise.all(
    Object.values(endpointKinds).map(async (kind) => {
      const rows = await vpn.semp.all([...vpn.path, kind.collection], signal);
      const once = new Map(rows.map((native) => [requiredIn(native, kind.nameKey), native]));
      return [...once.values()].map((native) => ({ kind, native }));
    }),
  );
  const queues = await withCounts(vpn, lists.flat(), signal);
  const dead = new Set(queues.map(({ native }) => native?.deadMsgQueue));
  return queues.map((queue) =>
    queue.scope === undefined && dead.has(queue.name) ? { ...queue, keeps: 'dead letters' } : queue,
  );
}

export async function readQueue(vpn: Vpn, name: string, signal: AbortSignal, scope?: string | null): Promise<Queue> {
  const anywhere = typeof scope !== 'string' || scope === vpn.name;
  const kinds = Object.values(endpointKinds).filter(({ collection }) => anywhere || scope === collection);
  if (kinds.length === 0) {
    throw invalid(
      `There is no scope "${scope}" in the message VPN ${vpn.name}.`,
      `Give "${endpointKinds.topicEndpoint.scope}" for a topic endpoint, and otherwise none.`,
    );
  }
  for (const kind of kinds) {
    const native = await findEndpoint(vpn, kind, name, signal);
    const [queue] = native ? await withCounts(vpn, [{ kind, native }], signal) : [];
    if (queue) return queue;
  }
  const problem = `The ${kinds[0]?.noun} ${name} does not exist in the message VPN ${vpn.name}.`;
  throw notFound(problem, 'Check its name, which is case-sensitive.');
}

export function readAgain(vpn: Vpn, queue: Queue, signal: AbortSignal): Promise<Queue> {
  return readQueue(vpn, queue.name, signal, kindOf(queue).collection);
}

export const solaceInventory = (vpn: Vpn): Inventory => ({
  consumersAreCostly: true,
  routingUnknown: 'On Solace it depends on the topic subscriptions of every queue and client.',
  queues: (signal) => listQueues(vpn, signal),
  queue: (name, signal, scope) => readQueue(vpn, name, signal, scope),

  lateCount: (queue, signal) => lateCount(vpn, queue, signal),

  async survey(signal) {
    const [queues, state] = await Promise.all([listQueues(vpn, signal), readVpn(vpn, signal, 'msgVpnName,state')]);
    const place = { id: vpn.name, kind: 'Message VPN', name: vpn.name, icon: 'layers', tab: 'overview', children: [] };
    return { queues, gaps: [], places: [{ ...place, marks: vpnMarks(state) }] };
  },

  async consumers(name, signal, scope) {
    // The flows of a queue that does not exist come as an empty list, so the queue is read first.
    const queues =
      name === undefined
        ? (await listQueues(vpn, signal)).filter(({ consumerCount }) => consumerCount !== 0)
        : [await readQueue(vpn, name, signal, scope)];
    const consumers: Consumer[] = [];
    for (const queue of queues) {
      const flows = await vpn.semp.all(pathOf(vpn, queue, 'txFlows'), signal);
      consumers.push(...flows.map((flow) => toConsumer(queue, flow)));
    }
    return consumers;
  },
});
