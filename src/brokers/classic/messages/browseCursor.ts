/**
 * Selects the messages of a queue that have not been seen yet, by when they arrived and by id.
 * "Later than the last one" would not do: a transaction puts its messages behind some that arrived after them.
 */
import { stringLiteral } from '../../../model/selector/literal';

export const arrival = 'JMSActiveMQBrokerInTime';

/** A selector holds 65,535 bytes, and one character can take three. */
const mostListBytes = 60_000;

interface Seen {
  id: string;
  arrivedAt: number;
}

export class BrowseCursor {
  private recent: Seen[] = [];

  /** Every message that arrived before `floor` has been seen. */
  constructor(public floor = 0) {}

  add(seen: Seen): void {
    if (seen.arrivedAt >= this.floor) this.recent.push(seen);
  }

  /**
   * `Infinity` where one selector can name all that were seen since the floor. Otherwise the time up to which one can,
   * before which the stragglers must be fetched first. `null` where too many arrived in one millisecond.
   */
  nextBound(): number | null {
    this.recent.sort((a, b) => a.arrivedAt - b.arrivedAt);
    let bytes = 0;
    const past = this.recent.find(({ id }) => (bytes += Buffer.byteLength(stringLiteral(id)) + 1) > mostListBytes);
    if (!past) return Infinity;
    return past.arrivedAt > (this.recent[0]?.arrivedAt ?? 0) ? past.arrivedAt : null;
  }

  /**
   * Those that arrived before `bound` and are not known to have been seen. Ids can repeat, so a message of the last
   * millisecond that was seen is left out only with `strict`.
   */
  selector(bound: number, strict: boolean): string {
    const within = this.recent.filter(({ arrivedAt }) => arrivedAt < bound);
    const last = within.at(-1)?.arrivedAt;
    const ids = [...new Set(within.map(({ id }) => stringLiteral(id)))];
    return [
      `${arrival} >= ${this.floor}`,
      ...(bound === Infinity ? [] : [`${arrival} < ${bound}`]),
      ...(last === undefined
        ? []
        : [`NOT (${arrival} ${strict ? '<=' : '<'} ${last} AND JMSMessageID IN (${ids.join(',')}))`]),
    ].join(' AND ');
  }

  /** Call it once nothing is left before `bound`. */
  raise(bound: number): void {
    this.floor = bound;
    this.recent = this.recent.filter(({ arrivedAt }) => arrivedAt >= bound);
  }
}
