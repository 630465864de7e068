import { nearest } from '../../../base/suggest';
import { splitAddress } from '../../../model/routing/bindings';
import type { Address, Queue } from '../../../model/topology';
import type { Usage } from './usage';
import { known, type Snapshot } from '../../../engine/reads/snapshots';
import { groupBy } from '../../../base/groupBy';

/** What a name in the code is on a broker. `unknown` is for a name that may be an address, where those were not read. */
export type DestinationState =
  | { is: 'queue'; queue: Queue; address: Address | undefined }
  | { is: 'address'; address: Address; queues: Queue[] }
  | { is: 'missing'; nearest: string | undefined }
  | { is: 'unknown' };

const mostComparisons = 20_000;

/** Indexes one snapshot by name, since a file may look up hundreds. */
export class DestinationStates {
  private readonly queues: Map<string, Queue>;
  private readonly bound: Map<string | null, Queue[]>;
  private readonly addresses: Map<string, Address>;
  private readonly missing = new Map<string, DestinationState>();

  constructor(readonly snapshot: Snapshot) {
    this.addresses = new Map(known(snapshot.addresses).map((address) => [address.name, address]));
    this.queues = new Map(snapshot.queues.map((queue) => [queue.name, queue]));
    this.bound = groupBy(snapshot.queues, ({ address }) => address);
  }

  of(usage: Pick<Usage, 'name' | 'written' | 'kind' | 'role'>): DestinationState {
    const found = this.named(usage.written, usage) ?? this.named(usage.name, usage);
    if (found) return found;
    if (!this.snapshot.addresses.ok) return { is: 'unknown' };
    const { name } = usage;
    const missing = this.missing.get(name) ?? { is: 'missing', nearest: this.suggestion(name) };
    this.missing.set(name, missing);
    return missing;
  }

  /** A broker that does not count a queue's dead letters may hold some wherever it keeps them. */
  mayHaveFailed({ name, killed, deadLettersTo }: Queue): boolean {
    if (killed !== null) return killed > 0;
    const keepers = this.snapshot.queues.filter(
      ({ holdsDeadLetters, waitingCount }) => holdsDeadLetters && waitingCount,
    );
    return keepers.some(
      (keeper) => keeper.name !== name && (deadLettersTo === undefined || keeper.name === deadLettersTo?.name),
    );
  }

  /** A suggestion compares the name with every other, and on the wrong broker all the names of a file are missing. */
  private suggestion(name: string): string | undefined {
    const names = this.queues.size + this.addresses.size;
    if (this.missing.size * names > mostComparisons) return undefined;
    return nearest(name, [...new Set([...this.queues.keys(), ...this.addresses.keys()])]);
  }

  private named(name: string, { kind, role }: Pick<Usage, 'kind' | 'role'>): DestinationState | undefined {
    const parts = splitAddress(name);
    const qualified = this.queues.get(parts.queue ?? '');
    const queue = qualified?.address === parts.address ? qualified : this.queues.get(name);
    const address = this.addresses.get(name);
    const queues = this.bound.get(name) ?? [];
    const fansOut = role === 'sends' && kind === undefined && queues.some((each) => each !== queue);
    if (address && (!queue || kind === 'address' || fansOut)) return { is: 'address', address, queues };
    return queue && { is: 'queue', queue, address: this.addresses.get(queue.address ?? '') };
  }
}

/** Whether code listens on, sends to or declares a queue or an address. Whatever goes to a queue's address reaches it. */
export function concerns(usage: Usage, target: { queue?: string; address: string | null }): boolean {
  return [usage.name, usage.written].some((name) => {
    const { address, queue } = splitAddress(name);
    if (queue !== null) return target.queue === undefined ? address === target.address : queue === target.queue;
    return name === target.queue || name === target.address;
  });
}
