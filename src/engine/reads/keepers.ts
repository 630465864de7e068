import { isKind, settle } from '../../base/errors';
import type { AddressSettings } from '../../model/stats';
import { parkedName, type Queue } from '../../model/topology';

type ReadSettings = (addresses: (string | null)[]) => Promise<AddressSettings[]>;

/** Each address's settings are a long reply, so a large broker is asked only about the likeliest. */
const mostAsked = 100;
const keptMs = 10 * 60_000;

const isUnattended = ({ consumerCount, messageCount }: Queue) => consumerCount === 0 && !!messageCount;

/** Knows the queues in which one broker keeps dead letters and expired messages. */
export class Keepers {
  private readonly targets = new Map<string | null, Pick<AddressSettings, 'deadLetterAddress' | 'expiryAddress'>>();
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
    const isDue = Date.now() - this.askedAt > keptMs;
    const failing = queues.filter(({ killed, expired }) => killed || expired);
    // The counters start anew with the broker, so the others are asked too, but not each as it appears.
    const likeliest = [...failing, ...(isDue ? [...queues.filter(isUnattended), ...queues] : [])];
    const wanted = [...new Set([null, ...likeliest.map(({ address }) => address)])]
      .slice(0, mostAsked)
      .filter((address) => isDue || !this.targets.has(address));
    if (wanted.length === 0) return;
    const answer = await settle(read(wanted));
    if (!answer.ok && isKind(answer.error, 'cancelled', 'unreachable', 'login')) return;
    if (isDue) {
      this.targets.clear();
      this.askedAt = Date.now();
    }
    // A role that may not read settings is not asked again at each refresh, and its queues go unmarked.
    for (const [index, address] of wanted.entries()) {
      const { deadLetterAddress = null, expiryAddress = null } = (answer.ok && answer.value[index]) || {};
      this.targets.set(address, { deadLetterAddress, expiryAddress });
    }
  }
}
