import type { Sending } from '../../model/capabilities/sending';
import { isKind, settle } from '../../base/errors';
import { groupBy } from '../../base/groupBy';
import { done, failed, unknown, type ItemResult } from '../../model/job';
import { queueArguments, queueId } from '../../model/queueScope';
import { formatCount, listOf } from '../../base/text';
import type { Queue } from '../../model/topology';
import { sentences } from '../../engine/writes/confirmation';
import { soon } from '../../engine/writes/lookups';
import type { SendRoute } from '../../model/routing/sendRoutes';

/** By `queueId`. A queue that has gone, as a temporary subscription may at any time, is left out. */
type Totals = Map<string, number>;

/** A broker accepts what it then drops, so only the queues' own counters show that a message arrived. */
export class Arrivals {
  private readonly taken: Totals = new Map();
  private elsewhere = 0;

  constructor(
    private readonly sending: Sending,
    /** In a cluster, the queues where messages wait on their way to other members. Otherwise `null`. */
    private readonly onward: readonly Queue[] | null,
  ) {}

  get isClustered(): boolean {
    return this.onward !== null;
  }

  /**
   * Call it just before sending. The function that it returns checks the arrival of the messages that the broker
   * accepted.
   */
  async expect(
    routes: readonly SendRoute[],
    signal: AbortSignal,
  ): Promise<(accepted: readonly SendRoute[], options: { duplicate: boolean }) => Promise<ItemResult>> {
    const queues = [
      ...new Map([...new Set(routes)].flatMap(({ queues }) => queues.map((q) => [queueId(q), q]))).values(),
    ];
    const onward = this.onward ?? [];
    queues.push(...onward);
    const before = await this.totals(queues, signal);
    const forwarded = await this.watchForwarding(routes, signal);
    return async (all, { duplicate }) => {
      const { accepted, result } = await forwarded(all);
      const [sure, most] = [tally(accepted, 'sure'), tally(accepted, 'queues')];
      // A cluster shares anycast messages among its members, so no queue here is sure of any.
      if (this.onward) sure.clear();
      for (const queue of onward) most.set(queueId(queue), accepted.length);
      const gains: Totals = new Map();
      const total = () => [...gains.values()].reduce((sum, gain) => sum + gain, 0);
      const short = async () => {
        for (const [id, now] of await this.totals(queues, AbortSignal.timeout(30_000))) {
          // Whatever is over our own number came from other producers.
          gains.set(id, Math.max(0, Math.min(now - (before.get(id) ?? 0), most.get(id) ?? 0)));
        }
        const behind = [...gains].filter(([id, gain]) => gain < (sure.get(id) ?? 0)).map(([id]) => nameOf(id));
        if (behind.length > 0) return `${listOf(behind)} took fewer than were sent`;
        return total() < accepted.length ? 'the queues took fewer than were sent' : null;
      };
      const wrong = await settle(soon(short, duplicate ? 1000 : 3000));
      if (!wrong.ok) return unknown(`the broker accepted it, but its queues could not be read: ${wrong.error.problem}`);
      for (const [id, gain] of gains) {
        if (onward.some((queue) => queueId(queue) === id)) this.elsewhere += gain;
        else if (gain > 0) this.taken.set(id, (this.taken.get(id) ?? 0) + gain);
      }
      if (wrong.value === null) return result;
      if (this.onward?.length === 0)
        return unknown('the broker accepted it, and may have passed it to another cluster member');
      if (total() > 0) return unknown(`the broker accepted it, but ${wrong.value}`);
      const cause = duplicate
        ? 'it has seen its duplicate id before, or the address is full'
        : 'the address may be full, and drop what is sent';
      return failed(`the broker accepted it, but no queue took it: ${cause}`);
    };
  }

  /** For the report. */
  summary(): string {
    const takers = [...this.taken].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
    const names = takers.map(([id, count]) => `${nameOf(id)} (${formatCount(count)})`);
    const here = takers.length > 0 && `Taken by ${listOf(names, 20)}.`;
    const others = this.elsewhere > 0 && `${formatCount(this.elsewhere)} went on to other cluster members.`;
    return sentences(here, others).join(' ') || 'No queue is known to have taken any.';
  }

  /** The function that it returns settles the messages that went where no route shows, and gives back the others. */
  private async watchForwarding(routes: readonly SendRoute[], signal: AbortSignal) {
    const keyOf = ({ target }: SendRoute) => JSON.stringify('queue' in target ? target.queue.name : target);
    const doubted = [...new Map([...new Set(routes)].filter(({ doubt }) => doubt).map((each) => [keyOf(each), each]))];
    const targets = doubted.map(([, { target }]) => target);
    const check = targets.length > 0 ? await this.sending.watchForwarding?.(targets, signal) : null;
    return async (all: readonly SendRoute[]): Promise<{ accepted: SendRoute[]; result: ItemResult }> => {
      // Where the broker lists none of the queues, its acceptance is all that there is to go by.
      const accepted = all.filter(({ doubt, queues }) => !doubt || queues.length > 0);
      const byTarget = groupBy(check ? accepted : [], keyOf);
      const found = await check?.(doubted.map(([key]) => byTarget.get(key)?.length ?? 0));
      if (!found) return { accepted, result: done };
      for (const { queue, count } of found.takers)
        this.taken.set(queueId(queue), (this.taken.get(queueId(queue)) ?? 0) + count);
      const passed = new Set(doubted.flatMap(([key], at) => (found.targets[at] && byTarget.get(key)) || []));
      return { accepted: accepted.filter((route) => !passed.has(route)), result: found.result };
    };
  }

  private async totals(queues: readonly Queue[], signal: AbortSignal): Promise<Totals> {
    try {
      const added = await this.sending.added(queues, signal);
      return new Map(queues.map((queue, index) => [queueId(queue), added[index] ?? 0]));
    } catch (error) {
      if (!isKind(error, 'not-found')) throw error;
      const each = queues.length === 1 ? [] : await Promise.all(queues.map((queue) => this.totals([queue], signal)));
      return new Map(each.flatMap((totals) => [...totals]));
    }
  }
}

function tally(routes: readonly SendRoute[], which: 'sure' | 'queues'): Totals {
  const counts: Totals = new Map();
  for (const route of routes) for (const id of route[which].map(queueId)) counts.set(id, (counts.get(id) ?? 0) + 1);
  return counts;
}

function nameOf(id: string): string {
  const { queue, scope } = queueArguments(id);
  return scope === undefined ? queue : `${queue} of ${scope}`;
}
