import { QueuescopeError, unwrap } from '../../base/errors';
import { groupsOf } from '../../base/yielding';
import type { Watch, Watched } from './watch';
import type { Caller } from '../../engine/host';
import type { Reads } from '../../engine/reads';
import type { Scope } from '../../engine/reads/scope';
import { known, type Snapshot } from '../../engine/reads/snapshots';

const addressesInARequest = 500;

/** Reads what watches are about, from stats alone: a watch never opens a message. */
export class WatchReading {
  /** Settings seldom change, so each broker is asked once. */
  private readonly deadLetterAddresses = new Map<string, Set<string | null>>();

  constructor(private readonly reads: Reads) {}

  /** `undefined` where this node has no such queue or address. */
  async read(watch: Watch, scope: Scope, snapshot: Snapshot, caller: Caller): Promise<Watched | undefined> {
    const { kind, name, condition } = watch;
    const listed = snapshot.queues.filter((queue) =>
      kind === 'queue' ? queue.name === name && queue.scope === watch.scope : queue.address === name,
    );
    // A queue that is read on its own has the counts that a long list may leave out.
    const queues = await Promise.all(
      listed.map(async (queue) =>
        queue.countsSign === undefined
          ? queue
          : { ...queue, ...(await this.reads.stats.queue({ ...scope, queueScope: queue.scope }, queue.name, caller)) },
      ),
    );
    const addressName = kind === 'address' ? name : (queues[0]?.address ?? null);
    const addresses = kind === 'address' ? unwrap(snapshot.addresses) : known(snapshot.addresses);
    const address = addresses.find((each) => each.name === addressName);
    const [gap] = snapshot.gaps;
    // What was not listed may be in the part that could not be read.
    if (gap && (queues.length === 0 || kind === 'address')) throw new QueuescopeError('broker', gap.reason);
    if (queues.length === 0 && (kind === 'queue' || !address)) return undefined;

    const { stats } = this.reads;
    const asksDetails = condition === 'oldestAge' || (condition === 'newDeadLetters' && !snapshot.has.settings);
    const details = asksDetails ? await stats.queueDetails(scope, queues, caller) : [];
    const collectsDeadLetters =
      condition === 'newDeadLetters' &&
      (details.some(({ deadLetterAddress }) => deadLetterAddress === (addressName ?? name)) ||
        (await this.collectors(scope, snapshot, caller)).has(addressName ?? name));
    return { queues, address, agesMs: details.map(({ oldestAgeMs }) => oldestAgeMs), collectsDeadLetters };
  }

  private async collectors(scope: Scope, snapshot: Snapshot, caller: Caller): Promise<Set<string | null>> {
    let found = this.deadLetterAddresses.get(snapshot.identity.id);
    if (!found) {
      const names = known(snapshot.addresses).map(({ name }) => name);
      found = new Set();
      for (const some of groupsOf(snapshot.has.settings ? [null, ...names] : [], addressesInARequest)) {
        for (const settings of await this.reads.stats.settings(scope, some, caller))
          found.add(settings.deadLetterAddress);
      }
      this.deadLetterAddresses.set(snapshot.identity.id, found);
    }
    return found;
  }
}
