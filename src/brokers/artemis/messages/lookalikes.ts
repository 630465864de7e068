import type { Fingerprint } from '../../../model/capabilities/browsing';
import type { MessageRow } from '../../../model/message/message';
import { headKey, rowFingerprint, sharedWidth } from './fingerprint';

interface SameHead {
  rows: MessageRow[];
  /** Keyed by the start of the body, or by `null` for rows that show none. */
  byBody: Map<string | null, MessageRow[]>;
}

/** Groups rows that nothing in a whole message can tell apart. Each group keeps queue order. */
export class LookalikeIndex {
  private readonly width: number;
  private readonly heads = new Map<string, SameHead>();

  constructor(rows: readonly MessageRow[], width = sharedWidth(rows)) {
    this.width = width;
    for (const row of rows) {
      const print = rowFingerprint(row);
      const key = headKey(print, width);
      const head: SameHead = this.heads.get(key) ?? { rows: [], byBody: new Map() };
      this.heads.set(key, head);
      head.rows.push(row);
      const body = this.bodyKey(print);
      const same = head.byBody.get(body) ?? [];
      head.byBody.set(body, same);
      same.push(row);
    }
  }

  /** The same array for all members of a set, and for their whole messages. */
  lookalikesOf(print: Fingerprint): readonly MessageRow[] {
    const head = this.heads.get(headKey(print, this.width));
    if (!head) return [];
    // A row that shows no body could be any of the messages with the same headers and properties.
    if (head.byBody.has(null)) return head.rows;
    if (print.body === null && head.byBody.size === 1) return [...head.byBody.values()][0] ?? [];
    return head.byBody.get(this.bodyKey(print)) ?? [];
  }

  /** The rows that a message could be: those whose bodies agree with it, and those whose bodies cannot be compared. */
  candidatesFor(print: Fingerprint): { agreeing: readonly MessageRow[]; unknown: readonly MessageRow[] } {
    const head = this.heads.get(headKey(print, this.width));
    if (print.body === null) return { agreeing: [], unknown: head?.rows ?? [] };
    return { agreeing: head?.byBody.get(this.bodyKey(print)) ?? [], unknown: head?.byBody.get(null) ?? [] };
  }

  /** An index of other rows whose sets can be compared with these. */
  alike(rows: readonly MessageRow[]): LookalikeIndex {
    return new LookalikeIndex(rows, Math.min(this.width, sharedWidth(rows)));
  }

  private bodyKey(print: Fingerprint): string | null {
    return print.body?.slice(0, this.width) ?? null;
  }
}
