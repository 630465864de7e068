import type { Inventory, Survey } from '../../model/capabilities/inventory';
import { invalid, isKind, notFound, recover } from '../../base/errors';
import type { Consumer, Queue } from '../../model/topology';
import type { Badge } from '../../model/view/cells';
import { textIn, type Native } from '../native';
import { endpointKinds, pathOf, requiredIn, toConsumer, toQueue, type EndpointKind } from './endpoints';
import { readVpn, type Vpn } from './vpn';

/** A broker that leaves counts out of its list is asked for this many of them, at ten a second. The rest are dashes. */
export const mostCountRequests = 20;

const counted = ['msgs', 'txFlows'] as const;
type Counted = (typeof counted)[number];

interface Listed {
  kind: EndpointKind;
  native: Native;
}

export function vpnMarks(native: Native): Badge[] {
  if (native.state !== 'down') return [];
  const hint = `The message VPN ${textIn(native, 'msgVpnName')} is down, so no client can use it.`;
  return [{ label: 'Down', tone: 'error', icon: 'error', hint }];
}

export class SolaceInventory implements Inventory {
  readonly consumersAreCostly = true;
  readonly routingUnknown = 'On Solace it depends on the topic subscriptions of every queue and client.';

  constructor(private readonly vpn: Vpn) {}

  async survey(signal: AbortSignal): Promise<Survey> {
    const { name } = this.vpn;
    const [queues, state] = await Promise.all([this.queues(signal), readVpn(this.vpn, signal, 'msgVpnName,state')]);
    const place = { id: name, kind: 'Message VPN', name, icon: 'layers', tab: 'overview', children: [] };
    return { queues, gaps: [], places: [{ ...place, marks: vpnMarks(state) }] };
  }

  async queues(signal: AbortSignal): Promise<Queue[]> {
    const { semp, path } = this.vpn;
    const lists = await Promise.all(
      Object.values(endpointKinds).map(async (kind) => {
        const rows = await semp.all([...path, kind.collection], signal);
        const once = new Map(rows.map((native) => [requiredIn(native, kind.nameKey), native]));
        return [...once.values()].map((native) => ({ kind, native }));
      }),
    );
    const listed = lists.flat();
    await this.fillCounts(listed, signal);
    return listed.map((each) => this.queueOf(each));
  }

  async queue(name: string, signal: AbortSignal, scope?: string | null): Promise<Queue> {
    const { queue, topicEndpoint } = endpointKinds;
    const anywhere = typeof scope !== 'string' || scope === this.vpn.name;
    const kinds = [queue, topicEndpoint].filter(({ collection }) => anywhere || scope === collection);
    if (kinds.length === 0) {
      throw invalid(
        `There is no scope "${scope}" in the message VPN ${this.vpn.name}.`,
        `Give "${topicEndpoint.scope}" for a topic endpoint, and otherwise none.`,
      );
    }
    for (const kind of kinds) {
      const native = await this.find(kind, name, signal);
      if (!native) continue;
      await this.fillCounts([{ kind, native }], signal);
      return this.queueOf({ kind, native });
    }
    const what = `The ${kinds[0]?.noun} ${name}`;
    throw notFound(
      `${what} does not exist in the message VPN ${this.vpn.name}.`,
      'Check its name, which is case-sensitive.',
    );
  }

  async consumers(name: string | undefined, signal: AbortSignal, scope?: string | null): Promise<Consumer[]> {
    // The flows of a queue that does not exist come as an empty list, so the queue is read first.
    const queues =
      name === undefined
        ? (await this.queues(signal)).filter(({ consumerCount }) => consumerCount !== 0)
        : [await this.queue(name, signal, scope)];
    const consumers: Consumer[] = [];
    for (const queue of queues) {
      const flows = await this.vpn.semp.all(pathOf(this.vpn, queue, 'txFlows'), signal);
      consumers.push(...flows.map((flow) => toConsumer(queue, flow)));
    }
    return consumers;
  }

  /** All that the broker says of one endpoint, in one request. `null` where it does not exist. */
  async find(kind: EndpointKind, name: string, signal: AbortSignal): Promise<Native | null> {
    return this.vpn.semp.one([...this.vpn.path, kind.collection, name], signal).catch(recover(null, 'not-found'));
  }

  private queueOf({ kind, native }: Listed): Queue {
    return { ...toQueue(kind, native), place: this.vpn.name };
  }

  /** A count that cannot be read stays unknown, and its queue is still listed. */
  private async fillCounts(listed: readonly Listed[], signal: AbortSignal): Promise<void> {
    const wanted = counted.flatMap((what) =>
      listed.filter(({ native }) => native[`${what}.count`] === undefined).map((each) => ({ what, ...each })),
    );
    await Promise.all(
      wanted.slice(0, mostCountRequests).map(async ({ what, kind, native }) => {
        native[`${what}.count`] = await this.count(toQueue(kind, native), what, signal).catch((error: unknown) => {
          if (isKind(error, 'login', 'cancelled')) throw error;
          return null;
        });
      }),
    );
  }

  /** From one page: its total where it has one, or else its length where it is the only page. */
  private async count(queue: Queue, what: Counted, signal: AbortSignal): Promise<number | null> {
    for await (const { total, rows, cursor } of this.vpn.semp.pages(pathOf(this.vpn, queue, what), signal)) {
      return total ?? (cursor === null ? rows.length : null);
    }
    return null;
  }
}
