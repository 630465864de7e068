import type { AddressSettings } from '../../core/capabilities/monitoring';
import { examinedQueues, type Evidence } from '../../core/diagnosis/evidence';
import type { DiagnosisTarget } from '../../core/diagnosis/finding';
import { isKind, toQueuescopeError, unwrap, type Outcome } from '../../core/errors';
import { boundTo } from '../../core/routing/bindings';
import { consumersOf } from '../../core/routing/consumers';
import { stringLiteral } from '../../core/selector/literal';
import { formatCount } from '../../core/text';
import type { Consumer, Queue } from '../../core/topology';
import type { Caller } from '../host';
import type { Reads } from '../reads';
import type { Scope } from '../reads/scope';
import type { Snapshot } from '../reads/snapshots';

/** A scan holds the broker's one management lock, so a diagnosis makes few, and none of a very deep queue. */
const mostScans = 25;
const deepestScan = 200_000;
/** Of the queues that have dead-lettered anything, this many are asked where to. */
const mostSources = 200;

/** Reads what the rules need from one node. A read that fails leaves a gap, and the others go on. */
export class Gathering {
  readonly gaps: string[] = [];
  private scans = 0;

  constructor(
    private readonly reads: Reads,
    private readonly scope: Scope,
    private readonly snapshot: Snapshot,
    private readonly caller: Caller,
  ) {}

  /** `undefined` where this node has no such queue or address. */
  async evidence(target: DiagnosisTarget): Promise<Evidence | undefined> {
    const { queues } = this.snapshot;
    const examined = examinedQueues({ target, queues });
    const addressName = 'address' in target ? target.address : (examined[0]?.address ?? null);
    const addresses =
      'address' in target ? unwrap(this.snapshot.addresses) : this.list('Addresses', this.snapshot.addresses);
    const address = addresses?.find((each) => each.name === addressName) ?? null;
    if ('address' in target ? !address : examined.length === 0) return undefined;

    const diverts = this.list('Diverts', this.snapshot.diverts);
    const consumers = this.list('Consumers', this.snapshot.consumers);
    const sources = queues.filter((queue) => queue.killed).slice(0, mostSources);
    const [overview, settings, groupCounts] = await Promise.all([
      this.attempt('Memory and disk', () => this.reads.figures.overview(this.scope, this.caller)),
      this.settings([addressName, ...[...examined, ...sources].map((queue) => queue.address)]),
      this.groupCounts(examined),
    ]);
    const selectorMatches = await this.selectorMatches(examined, consumers ?? []);
    const deadLetters = await this.deadLetters(examined, settings);
    const lists = { queues, diverts, consumers };
    return { target, addressName, address, ...lists, overview, settings, groupCounts, selectorMatches, deadLetters };
  }

  private async settings(addresses: (string | null)[]): Promise<Map<string, AddressSettings>> {
    if (!this.snapshot.has.settings) return new Map();
    const names = [...new Set(addresses)].filter((name) => name !== null);
    const all = await this.attempt('Address settings', () =>
      this.reads.figures.settings(this.scope, names, this.caller),
    );
    return new Map(all?.map((settings, index) => [names[index] ?? '', settings]));
  }

  private async groupCounts(queues: Queue[]): Promise<Map<string, number>> {
    const details = await this.attempt('Message groups', () =>
      this.reads.figures.queueDetails(this.scope, queues, this.caller),
    );
    return new Map(details?.map((detail, index) => [queues[index]?.name ?? '', detail.groupCount ?? 0]));
  }

  private async selectorMatches(queues: Queue[], consumers: Consumer[]): Promise<Map<string, number>> {
    const matches = new Map<string, number>();
    for (const queue of queues.filter((each) => each.waitingCount)) {
      const counted = new Map<string, number | null>();
      for (const { id, selector } of consumersOf(queue.name, consumers)) {
        if (!selector) continue;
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
    for (const { name, address } of queues) {
      const target = settings.get(address ?? '')?.deadLetterAddress;
      if (!target || target === address) continue;
      const selector = `_AMQ_ORIG_QUEUE = ${stringLiteral(name)}`;
      for (const keeper of boundTo(target, this.snapshot.queues).filter((each) => each.waitingCount)) {
        if (!couldHold(keeper, address)) continue;
        const count = await this.scan(`Dead letters of ${name} in ${keeper.name}`, keeper, selector);
        if (!count) continue;
        found.set(name, { queue: keeper.name, count, selector });
        break;
      }
    }
    return found;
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
    return result?.partial ? this.gap(what, result.partial) : (result?.count ?? null);
  }

  private list<T>(what: string, outcome: Outcome<T[]>): T[] | null {
    return outcome.ok ? outcome.value : this.gap(what, outcome.error.problem);
  }

  private async attempt<T>(what: string, read: () => Promise<T>): Promise<T | null> {
    try {
      return await read();
    } catch (error) {
      if (isKind(error, 'cancelled', 'login')) throw error;
      // The refusal of a selector quotes it.
      return this.gap(what, isKind(error, 'invalid-input') ? 'It has a mistake.' : toQueuescopeError(error).problem);
    }
  }

  private gap(what: string, why: string): null {
    this.gaps.push(`${what} could not be checked. ${why}`);
    return null;
  }
}

/** A dead-letter queue that the broker made for one address takes nothing from any other. */
function couldHold(keeper: Queue, address: string | null): boolean {
  const own = /^_AMQ_ORIG_ADDRESS = '([^']*)'$/.exec(keeper.filter ?? '');
  return !own || own[1] === address;
}
