/** Where the messages of a pile came from, among the broker's queues. */
import { type Outcome, settle } from '../../base/errors';
import { cutNameMark } from '../../model/message/message';
import type { Queue } from '../../model/topology';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import type { Scope } from '../../engine/reads/scope';
import type { Failure } from './failures';
import type { Group } from './groups';
import type { Pile } from './pile';

const mostInSelector = 5;

export class Origins {
  /** For each of the pile's fates. A property counts only where it names a queue that exists. */
  readonly names: (string | null)[];
  private readonly queues: Map<string, Queue>;

  private constructor(
    private readonly pile: Pile,
    private readonly listed: Outcome<Queue[]>,
    private readonly failedIn: (name: string) => Promise<string | undefined>,
  ) {
    this.queues = new Map(listed.ok ? listed.value.map((queue) => [queue.name, queue]) : []);
    this.names = pile.fates.map(
      ({ names, property }) => (property ? names.find((name) => this.queues.has(name)) : names[0]) ?? null,
    );
  }

  /** It never rejects: what was read is worth showing even after a cancel, or with the broker gone. */
  static async of({ reads }: Engine, scope: Scope, pile: Pile, { signal }: Caller): Promise<Origins> {
    const caller = () => ({ signal: AbortSignal.timeout(signal.aborted ? 3000 : 60_000), interactive: false });
    const hasAny = pile.fates.some(({ names }) => names.length > 0);
    const listed = await settle(hasAny ? reads.stats.queues(scope, caller()) : Promise.resolve([]));
    const failedIn = async (name: string) =>
      listed.ok ? reads.messages.failedIn(scope, name, caller()).catch(() => undefined) : undefined;
    return new Origins(pile, listed, failedIn);
  }

  /** The one origin of a group without a cause, or why its healthy messages cannot be had. */
  queueOf({ messages: [first = 0] }: Group): Queue | string {
    const name = this.names[this.pile.fateOf[first] ?? 0] ?? null;
    if (name === null)
      return 'Nothing says where they came from, so there are no healthy messages to compare them with.';
    if (!this.listed.ok) return `The healthy messages of ${name} could not be read. ${this.listed.error.problem}`;
    return this.queues.get(name) ?? `There is no queue ${name} whose messages they could be compared with.`;
  }

  /** `selector` matches at least the group's messages, where the broker recorded a queue for each. */
  async describe({
    messages,
  }: Group): Promise<Pick<Failure, 'origins' | 'hasOrigin' | 'originProperty'> & { selector?: string }> {
    const { fates, fateOf } = this.pile;
    const ofFates = new Int32Array(fates.length);
    for (const message of messages) {
      const fate = fateOf[message] ?? 0;
      ofFates[fate] = (ofFates[fate] ?? 0) + 1;
    }
    const counts = new Map<string, number>();
    const own = fates.flatMap((fate, number) => {
      const [name, count] = [this.names[number], ofFates[number]];
      if (name && count) counts.set(name, (counts.get(name) ?? 0) + count);
      return count ? { ...fate, name } : [];
    });
    const named = own.filter(({ name }) => name);
    const hasOrigin = named.some(({ property }) => property === undefined);
    const isNarrow =
      counts.size <= mostInSelector && own.every(({ isQueue, name }) => isQueue && name && !name.endsWith(cutNameMark));
    const parts = isNarrow ? await Promise.all([...counts.keys()].map(this.failedIn)) : [undefined];
    return {
      origins: [...counts].map(([name, count]) => ({ name, count })).sort((a, b) => b.count - a.count),
      hasOrigin,
      originProperty: hasOrigin ? undefined : named[0]?.property,
      selector: parts.every(Boolean) ? parts.join(' OR ') : undefined,
    };
  }
}
