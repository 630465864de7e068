import { yielder } from '../../base/yielding';

/** A value that more messages than this have is not followed. */
export const mostRelatives = 1000;
/** Nor is one that links this share of all messages, if that is more than a few. */
const large = { share: 0.05, few: 20 };
/** Each step from relative to relative reads the whole graph. */
const mostHops = 25;

export interface Family {
  /** The links that were followed. */
  followed: Set<number>;
  /** Those that were too common, each with how many messages have it. */
  common: Map<number, number>;
  /** How many relatives each queue has. */
  counts: Map<string, number>;
  /** Whether there are more, beyond a limit. */
  isCut: boolean;
}

/** The links of every message that a scan has met, so that relatives of relatives take no further scan to find. */
export class LinkGraph {
  private readonly runs: { queue: string; hashes: number[] }[] = [];

  /** `hashes` is as in `Step.links`. */
  add(queue: string, hashes: number[]): void {
    this.runs.push({ queue, hashes });
  }

  async familyOf(start: readonly number[], scanned: number, signal: AbortSignal): Promise<Family> {
    const family: Family = { followed: new Set(), common: new Map(), counts: new Map(), isCut: false };
    const mostHolders = Math.min(mostRelatives, Math.max(large.few, scanned * large.share));
    const members = new Set<number>();
    let next = new Set(start);
    for (let hops = 0; next.size > 0; hops++) {
      if (hops === mostHops) return { ...family, isCut: true };
      const holders = await this.holdersOf(next, mostHolders, signal);
      const met = new Set<number>();
      for (const hash of next) {
        const { count = 0, messages = [] } = holders.get(hash) ?? {};
        const fresh = messages.filter(({ id }) => !members.has(id));
        if (count > mostHolders) family.common.set(hash, count);
        else if (members.size + fresh.length > mostRelatives) return { ...family, isCut: true };
        else {
          family.followed.add(hash);
          for (const { id, queue, hashes } of fresh) {
            members.add(id);
            family.counts.set(queue, (family.counts.get(queue) ?? 0) + 1);
            for (const each of hashes) met.add(each);
          }
        }
      }
      next = new Set([...met].filter((hash) => !family.followed.has(hash) && !family.common.has(hash)));
    }
    return family;
  }

  /** For each link, how many messages have it, and the first `most` of them. */
  private async holdersOf(wanted: ReadonlySet<number>, most: number, signal: AbortSignal) {
    const holders = new Map<number, { count: number; messages: { id: number; queue: string; hashes: number[] }[] }>();
    const yieldIfDue = yielder(signal);
    let id = 0;
    for (const { queue, hashes } of this.runs) {
      for (let from = 0, to; (to = hashes.indexOf(0, from)) >= 0; from = to + 1, id++) {
        for (let at = from; at < to; at++) {
          const hash = hashes[at] ?? 0;
          if (!wanted.has(hash)) continue;
          const held = holders.get(hash) ?? { count: 0, messages: [] };
          holders.set(hash, held);
          if (held.count++ < most) held.messages.push({ id, queue, hashes: hashes.slice(from, to) });
        }
      }
      await yieldIfDue();
    }
    return holders;
  }
}
