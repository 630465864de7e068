import type { MessageRow } from '../../model/message/message';
import { propertyOf, queuesNamedBy } from '../../model/message/originProperty';
import { keyOf, keysOf } from '../../engine/writes/tracing';
import type { ChosenMessage } from './entry';

export const targetOf = ({ operation }: ChosenMessage): string =>
  operation && 'target' in operation ? operation.target.name : '';

/** Knows the messages of one retry when they are listed again, on their targets or as dead letters. */
export class SentMessages {
  /** By target, and then by key: how many were sent. */
  private readonly keys = new Map<string, Map<string, number>>();
  private readonly counts = new Map<string, number>();
  private readonly brokerIds = new Set<string>();

  constructor(readonly originProperty: string | undefined) {}

  get size(): number {
    return this.brokerIds.size;
  }

  countTo(target: string): number {
    return this.counts.get(target) ?? 0;
  }

  readonly add = (entry: ChosenMessage): void => {
    const [target, key] = [targetOf(entry), keyOf(entry.row)];
    const keys = this.keys.get(target) ?? new Map<string, number>();
    this.keys.set(target, keys.set(key, (keys.get(key) ?? 0) + 1));
    this.counts.set(target, this.countTo(target) + 1);
    this.brokerIds.add(entry.row.brokerId);
  };

  /** Whether a message on `target` is one of them. One with no id is known by the origin that its move stamped. */
  includes(row: MessageRow, target: string): boolean {
    const [keys, cameAs] = [this.keys.get(target), row.origin?.brokerId];
    const isOwn = (key: string) => keys?.has(key) && (!key.startsWith('?') || (row.origin !== null && !cameAs));
    return this.brokerIds.has(cameAs ?? '') || keysOf(row).some(isOwn);
  }

  /**
   * How many of these new dead letters are returns, by the queue where they failed again. An application's dead letter is
   * a new message with an id of its own, so any that names a target counts.
   */
  returnsAmong(rows: Iterable<Trail>): Map<string, number> {
    const returns = new Map<string, number>();
    const claimed = new Map<string, number>();
    for (const { origin, keys, named } of rows) {
      const sent = this.keys.get(origin);
      const key = keys.find((each) => (sent?.get(each) ?? 0) > (claimed.get(`${origin} ${each}`) ?? 0));
      if (key !== undefined) claimed.set(`${origin} ${key}`, (claimed.get(`${origin} ${key}`) ?? 0) + 1);
      const target = key === undefined ? named : origin;
      if (target !== undefined) returns.set(target, Math.min(this.countTo(target), (returns.get(target) ?? 0) + 1));
    }
    return returns;
  }

  /** All that `returnsAmong` needs of a dead letter. */
  readonly trailOf = (row: MessageRow): Trail => {
    const origin = row.origin?.queue ?? '';
    const names = this.originProperty ? queuesNamedBy(propertyOf(row, this.originProperty)) : [];
    return { origin, keys: this.keys.has(origin) ? keysOf(row) : [], named: names.find((name) => this.keys.has(name)) };
  };
}

export interface Trail {
  origin: string;
  keys: string[];
  /** The target that its property names. */
  named: string | undefined;
}
