import { isKind, settle } from '../../base/errors';
import type { AddressSettings } from '../../model/stats';
import { parkedName, type Queue } from '../../model/topology';

type ReadSettings = (addresses: (string | null)[]) => Promise<AddressSettings[]>;

/** Each address's settings are a long reply, so a large broker is asked over several readings, the likeliest first. */
const mostAsked = 100;
const keptMs = 10 * 60_000;

const isUnattended = ({ consumerCount, messageCount }: Queue) => consumerCount === 0 && !!messageCount;
const hasFailures = ({ killed, expired }: Queue) => !!(killed || expired);

/** Knows the queues in which one broker keeps dead letters and expired messages. */
export class Keepers {
  private readonly targets = new Map<string | null, Pick<AddressSettings, 'deadLetterAddress' | 'expiryAddress'>>();
  private toAsk = new Set<string | null>();
  private askedAt = 0;

  /** Sets `keeps`. `read` is absent on a broker without address settings, and is called only while a queue may need the mark. */
  async mark(queues: readonly Queue[], read?: ReadSettings): Promise<void> {
    if (read && queues.some(isUnattended)) await this.learn(queues, read);
    const known = [...this.targets.values()];
    const dead = new Set(known.flatMap(({ deadLetterAddress }) => deadLetterAddress ?? []));
    const expired = new Set(known.flatMap(({ expiryAddress }) => expiryAddress ?? []));
    const holders = queues.filter(({ holdsDeadLetters, address }) => holdsDeadLetters ?? dead.has(address ?? ''));
    const names = new Set(holders.flatMap(({ name }) => [name, parkedName(name)]));
    for (const queue of queues) {
      if (names.has(queue.name)) queue.keeps = 'dead letters';
      else if (expired.has(queue.address ?? '')) queue.keeps = 'expired messages';
    }
  }

  private async learn(queues: readonly Queue[], read: ReadSettings): Promise<void> {
    if (Date.now() - this.askedAt > keptMs) this.plan(queues);
    const failing = queues.filter(hasFailures).map(({ address }) => address);
    const unknown = [null, ...failing].filter((address) => !this.targets.has(address));
    const wanted = [...new Set([...unknown, ...this.toAsk])].slice(0, mostAsked);
    if (wanted.length === 0) return;
    const answer = await settle(read(wanted));
    if (!answer.ok && isKind(answer.error, 'cancelled', 'unreachable', 'login')) return;
    // A role that may not read settings is not asked again at each refresh, and its queues go unmarked.
    for (const [index, address] of wanted.entries()) {
      const { deadLetterAddress = null, expiryAddress = null } = (answer.ok && answer.value[index]) || {};
      this.targets.set(address, { deadLetterAddress, expiryAddress });
      this.toAsk.delete(address);
    }
    if (!answer.ok) this.toAsk.clear();
  }

  /** The counters start anew with the broker, so every address is asked about once, and the likeliest again. */
  private plan(queues: readonly Queue[]): void {
    const ranked = [...queues.filter(hasFailures), ...queues.filter(isUnattended), ...queues];
    const all = new Set([null, ...ranked.map(({ address }) => address)]);
    for (const address of this.targets.keys()) if (!all.has(address)) this.targets.delete(address);
    this.toAsk = new Set([...all].filter((address, rank) => rank < mostAsked || !this.targets.has(address)));
    this.askedAt = Date.now();
  }
}
