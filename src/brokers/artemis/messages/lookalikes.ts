import type { Fingerprint } from '../../../model/capabilities/browsing';
import type { ScanProtocol } from '../../../model/capabilities/scanning';
import type { MessageRow } from '../../../model/message/message';
import { headKey, rowFingerprint, sharedWidth } from './fingerprint';
import { has, type Versioned } from '../versions';

interface SameHead {
  rows: MessageRow[];
  /** Keyed by the start of the body, or by `null` for rows that show none. */
  byBody: Map<string | null, MessageRow[]>;
}

/** Takes the name of a property or header. */
type Unlisted = (name: string) => boolean;

/** The values in which an older broker's row can differ from its message. */
export function unlisted(node: Versioned, stored: ScanProtocol): Unlisted {
  if (stored === 'core' || has(node, 'listsAmqpCorrelationId')) return () => false;
  return has(node, 'listsAmqpAsStored') ? (name) => name === 'JMSCorrelationID' : () => true;
}

/** Groups rows that nothing in a whole message can tell apart. Each group keeps queue order. */
export class LookalikeIndex {
  private readonly width: number;
  private readonly heads = new Map<string, SameHead>();

  constructor(
    rows: readonly MessageRow[],
    private readonly isUnlisted: Unlisted,
    width = sharedWidth(rows),
  ) {
    this.width = width;
    for (const row of rows) {
      const print = rowFingerprint(row);
      const key = this.headKey(print);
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
    const head = this.heads.get(this.headKey(print));
    if (!head) return [];
    // A row that shows no body could be any of the messages with the same headers and properties.
    if (head.byBody.has(null)) return head.rows;
    if (print.body === null && head.byBody.size === 1) return [...head.byBody.values()][0] ?? [];
    return head.byBody.get(this.bodyKey(print)) ?? [];
  }

  /** The rows that a message could be: those whose bodies agree with it, and those whose bodies cannot be compared. */
  candidatesFor(print: Fingerprint): { agreeing: readonly MessageRow[]; unknown: readonly MessageRow[] } {
    const head = this.heads.get(this.headKey(print));
    if (print.body === null) return { agreeing: [], unknown: head?.rows ?? [] };
    return { agreeing: head?.byBody.get(this.bodyKey(print)) ?? [], unknown: head?.byBody.get(null) ?? [] };
  }

  /** An index of other rows whose sets can be compared with these. */
  alike(rows: readonly MessageRow[]): LookalikeIndex {
    return new LookalikeIndex(rows, this.isUnlisted, Math.min(this.width, sharedWidth(rows)));
  }

  comparesAll(print: Fingerprint): boolean {
    return !print.values.some(([name]) => this.isUnlisted(name));
  }

  private headKey(print: Fingerprint): string {
    if (this.comparesAll(print)) return headKey(print, this.width);
    return headKey({ ...print, values: print.values.filter(([name]) => !this.isUnlisted(name)) }, this.width);
  }

  private bodyKey(print: Fingerprint): string | null {
    return print.body?.slice(0, this.width) ?? null;
  }
}
