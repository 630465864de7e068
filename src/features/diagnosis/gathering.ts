import type { AddressSettings, QueueDetail } from '../../model/stats';
import { examinedQueues, type Evidence } from './rules/evidence';
import { askedName } from './rules/nameRules';
import type { DiagnosisTarget } from './finding';
import { isKind, toQueuescopeError, unwrap, type Outcome } from '../../base/errors';
import { queueNamed } from '../../model/queueScope';
import { boundTo, wildcardDoubt } from '../../model/routing/bindings';
import { consumersOf } from '../../model/routing/consumers';
import { formatCount } from '../../base/text';
import type { Consumer, Queue } from '../../model/topology';
import { isWhole, whyPartial, type Coverage, type Gap } from '../../model/coverage';
import type { Caller } from '../../engine/host';
import type { Reads } from '../../engine/reads';
import type { Scope } from '../../engine/reads/scope';
import { unmasked } from '../../engine/reads/shownFilters';
import type { Snapshot } from '../../engine/reads/snapshots';

/** A scan holds the broker's one management lock, so a diagnosis makes few, and none of a very deep queue. */
const mostScans = 25;
const deepestScan = 200_000;
/** The most queues with dead letters whose dead-letter destination is looked up. */
const mostSources = 200;

/** Reads what the rules need from one node. A read that fails leaves a gap, and the others go on. */
export class Gathering implements Coverage {
  readonly gaps: Gap[] = [];
  private scans = 0;

  constructor(
    private readonly reads: Reads,
    private readonly scope: Scope,
    private readonly snapshot: Snapshot,
    private readonly caller: Caller,
  ) {}

  /** With `remains` where this node has no such queue or address. */
  async evidence(target: DiagnosisTarget): Promise<Evidence> {
    const queues = ('queue' in target ? this.withoutNamesakes(target.queue) : this.snapshot.queues).map(
      apartFromInFlight,
    );
    const examined = examinedQueues({ target, queues });
    const addressName = 'address' in target ? target.address : (examined[0]?.address ?? null);
    const addresses =
      'address' in target ? unwrap(this.snapshot.addresses) : this.list('Addresses', this.snapshot.addresses);
    const address = addresses?.find((each) => each.name === addressName) ?? null;
    // A queue on a wildcard address takes what is sent to a name that the broker has yet to create.
    if (examined.length === 0 && ('queue' in target || !address)) return this.ofMissing(target, queues);
    for (const queue of 'address' in target ? examined : []) {
      const doubt = wildcardDoubt(queue, askedName({ target }));
      if (doubt) this.gap(`Whether ${queue.name} gets these messages`, doubt);
    }

    const diverts = this.list('Diverts', this.snapshot.diverts);
    const consumers = this.list('Consumers', this.snapshot.consumers);
    const sources = queues.filter((queue) => queue.killed);
    const unasked = sources.splice(mostSources);
    if (unasked.length > 0 && this.snapshot.has.settings && examined.some(({ waitingCount }) => waitingCount)) {
      this.gap(
        'Whether it is a dead-letter queue',
        `Only ${mostSources} of the queues that have dead letters were asked where those went.`,
      );
    }
    const [overview, settings, details] = await Promise.all([
      this.attempt('Memory and disk', () => this.reads.stats.overview(this.scope, this.caller)),
      this.settings([addressName, ...[...examined, ...sources].map((queue) => queue.address)]),
      this.details(examined),
    ]);
    const groupCounts = new Map(details.map(([name, { groupCount }]) => [name, groupCount ?? 0]));
    const fullPages = new Map(details.flatMap(([name, { fullPage }]) => (fullPage ? [[name, fullPage] as const] : [])));
    // A scan would load the next page, and so hand out the messages that it is meant to explain.
    const scannable = examined.filter(({ name }) => !fullPages.has(name));
    const selectorMatches = await this.selectorMatches(scannable, consumers ?? []);
    const deadLetters = await this.deadLetters(examined, settings);
    for (const { name, consumerCount, waitingCount } of examined) {
      if (consumerCount !== null || !waitingCount || consumers?.some(({ queue }) => queue === name)) continue;
      this.gap(`The consumers of ${name}`, 'This broker does not tell whether any consumer is attached.');
    }
    const lists = { queues, diverts, consumers, broker: this.snapshot, fullPages };
    return { target, addressName, address, ...lists, overview, settings, groupCounts, selectorMatches, deadLetters };
  }

  private async ofMissing(target: DiagnosisTarget, queues: Queue[]): Promise<Evidence> {
    this.gaps.push(...this.snapshot.gaps.map(({ reason }) => ({ reason })));
    const unread = { settings: new Map(), groupCounts: new Map(), selectorMatches: new Map(), deadLetters: new Map() };
    return {
      ...{ target, queues, broker: this.snapshot, ...unread },
      ...{ addressName: null, address: null, diverts: null, consumers: null, overview: null },
      // A list that is short does not show that a name has gone.
      remains: isWhole(this.snapshot) ? await this.remainsOf(target) : [],
    };
  }

  /** Dead letters and expired messages outlast the queue that they came from. */
  private async remainsOf(target: DiagnosisTarget): Promise<NonNullable<Evidence['remains']>> {
    const name = askedName({ target });
    const { queues } = this.snapshot;
    const own = (await this.settings([name])).get(name);
    const keepers = new Set([
      ...[own?.deadLetterAddress, own?.expiryAddress].flatMap((address) => (address ? boundTo(address, queues) : [])),
      ...queues.filter((each) => each.holdsDeadLetters),
    ]);
    const remains = [];
    for (const keeper of [...keepers].filter(
      (each) => each.waitingCount && ('queue' in target || couldHold(each, name)),
    )) {
      const selector = await this.reads.messages.failedIn(this.scope, name, this.caller, 'address' in target);
      const count = selector && (await this.scan(`Messages from ${name} in ${keeper.name}`, keeper, selector));
      if (count) remains.push({ queue: keeper.name, count });
    }
    return remains;
  }

  /** Of the queues that share this name, only the one that is meant stays. */
  private withoutNamesakes(name: string): Queue[] {
    const { queues } = this.snapshot;
    const namesakes = queues.filter((queue) => queue.name === name);
    if (namesakes.length === 0) return queues;
    const meant = queueNamed(namesakes, name, this.scope.queueScope);
    return queues.filter((queue) => queue.name !== name || queue === meant);
  }

  private async settings(addresses: (string | null)[]): Promise<Map<string, AddressSettings>> {
    if (!this.snapshot.has.settings) return new Map();
    const names = [...new Set(addresses)].filter((name) => name !== null);
    const all = await this.attempt('Address settings', () => this.reads.stats.settings(this.scope, names, this.caller));
    return new Map(all?.map((settings, index) => [names[index] ?? '', settings]));
  }

  private async details(queues: Queue[]): Promise<[string, QueueDetail][]> {
    const details = await this.attempt('Message groups', () =>
      this.reads.stats.queueDetails(this.scope, queues, this.caller),
    );
    return details?.map((detail, index) => [queues[index]?.name ?? '', detail]) ?? [];
  }

  private async selectorMatches(queues: Queue[], consumers: Consumer[]): Promise<Map<string, number>> {
    const matches = new Map<string, number>();
    for (const queue of queues.filter((each) => each.waitingCount)) {
      const counted = new Map<string, number | null>();
      for (const consumer of consumersOf(queue.name, consumers, queue.scope)) {
        const { id, selector } = unmasked(consumer);
        // A subscription holds only what its subscriber's selector has chosen.
        if (!selector || (queue.noun && consumer.selector === queue.filter)) continue;
        if (!counted.has(selector))
          counted.set(selector, await this.scan(`The selector of consumer ${id}`, queue, selector));
        const count = counted.get(selector);
        if (typeof count === 'number') matches.set(id, count);
      }
    }
    return matches;
  }

  /** Dead letters outlast a restart, which the queue's own counter does not. */
  private async deadLetters(queues: Queue[], settings: Evidence['settings']): Promise<Evidence['deadLetters']> {
    const found = new Map<string, { queue: string; count: number; selector: string }>();
    for (const queue of queues) {
      const { name, address } = queue;
      const target = settings.get(address ?? '')?.deadLetterAddress;
      const keepers = target
        ? target === address
          ? []
          : boundTo(target, this.snapshot.queues).filter((each) => couldHold(each, address))
        : this.likelyKeepers(queue);
      for (const keeper of keepers.filter((each) => each.waitingCount)) {
        const selector = await this.reads.messages.failedIn(this.scope, name, this.caller);
        const count = selector && (await this.scan(`Dead letters of ${name} in ${keeper.name}`, keeper, selector));
        if (!selector || !count) continue;
        found.set(name, { queue: keeper.name, count, selector });
        break;
      }
    }
    return found;
  }

  /** Where the broker does not tell: a dead-letter queue that is named for this one, and any that is named for none. */
  private likelyKeepers({ name, holdsDeadLetters, deadLettersTo }: Queue): Queue[] {
    if (holdsDeadLetters !== false) return [];
    const { queues } = this.snapshot;
    if (deadLettersTo !== undefined)
      return queues.filter((each) => each.holdsDeadLetters && each.name === deadLettersTo?.name);
    const isFor = (keeper: Queue, source: string) =>
      keeper.name.endsWith(`.${source}`) || keeper.name.startsWith(`${source}.`);
    const keepers = queues.filter((each) => each.holdsDeadLetters && each.waitingCount);
    const own = keepers.filter((keeper) => isFor(keeper, name));
    return own.length > 0
      ? own
      : keepers.filter((keeper) => !queues.some((each) => !each.holdsDeadLetters && isFor(keeper, each.name)));
  }

  private async scan(what: string, queue: Queue, selector: string): Promise<number | null> {
    if ((queue.waitingCount ?? 0) > deepestScan) {
      return this.gap(
        what,
        `${queue.name} holds more than ${formatCount(deepestScan)} messages, and a scan would hold up the broker's management.`,
      );
    }
    if (++this.scans > mostScans) return this.gap(what, `One diagnosis makes at most ${mostScans} scans.`);
    const result = await this.attempt(what, () =>
      this.reads.messages.matching(this.scope, queue, selector, this.caller),
    );
    if (result && !isWhole(result)) this.gap(what, whyPartial(result));
    // Matches found in part of a queue are real, but finding none there proves nothing.
    return result && (result.count > 0 || isWhole(result)) ? result.count : null;
  }

  private list<T>(what: string, outcome: Outcome<T[]>): T[] | null {
    return outcome.ok ? outcome.value : this.gap(what, outcome.error.problem);
  }

  private async attempt<T>(what: string, read: () => Promise<T>): Promise<T | null> {
    try {
      return await read();
    } catch (error) {
      if (isKind(error, 'cancelled', 'login')) throw error;
      // The error for a refused selector quotes it, so its text is not passed on.
      return this.gap(what, isKind(error, 'invalid-input') ? 'It has a mistake.' : toQueuescopeError(error).problem);
    }
  }

  private gap(what: string, why: string): null {
    this.gaps.push({ reason: `${what} could not be checked. ${why}` });
    return null;
  }
}

/** A dead-letter queue that the broker made for one address takes nothing from any other. */
function couldHold(keeper: Queue, address: string | null): boolean {
  const own = /^_AMQ_ORIG_ADDRESS = '([^']*)'$/.exec(keeper.filter ?? '');
  return !own || own[1] === address;
}

/** To the rules, a message that a consumer holds is not waiting, even where a browse lists it. */
function apartFromInFlight(queue: Queue): Queue {
  const { listsInFlight, waitingCount, deliveringCount } = queue;
  if (!listsInFlight || !waitingCount || !deliveringCount) return queue;
  return { ...queue, listsInFlight: false, waitingCount: Math.max(0, waitingCount - deliveringCount) };
}
