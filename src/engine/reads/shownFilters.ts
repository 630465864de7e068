import type { ConnectionProfile } from '../../model/connection/profile';
import { createMasker, orMask, type Masker } from '../../model/masking/masker';
import { maskingWithKeys } from '../../model/message/businessKeys';
import type { Consumer, Divert, Queue } from '../../model/topology';
import { rich, type Cell, type Fact, type Grid, type Plain } from '../../model/view/cells';
import type { Sheet } from '../../model/stats';
import { visibilityOf } from './shown';

const originals = new WeakMap<object, object>();

/** A queue, divert or consumer with its filter as the broker has it. It is for testing messages against, never for display. */
export function unmasked<T extends Queue | Divert | Consumer>(shown: T): T {
  return (originals.get(shown) as T | undefined) ?? shown;
}

/** Filters and selectors quote what messages hold, so they are masked where messages are. */
export class ShownFilters {
  private readonly masker: Masker;

  constructor(private readonly profile: ConnectionProfile) {
    this.masker = createMasker(maskingWithKeys(profile));
  }

  /** With no queue it may concern any, so it is masked unless the user has `content` on all. */
  filter(filter: string, queue: string | null): string {
    const exact =
      queue === null
        ? this.profile.access.every((rules) => rules.every(({ allow }) => allow.includes('content')))
        : visibilityOf(this.profile, queue) === 'exact';
    return exact ? filter : orMask(() => this.masker.filter(filter));
  }

  readonly queue = (queue: Queue): Queue => this.masked(queue, 'filter', queue.name);

  readonly divert = (divert: Divert): Divert => this.masked(divert, 'filter', null);

  readonly consumer = (consumer: Consumer): Consumer => this.masked(consumer, 'selector', consumer.queue);

  /** An adapter's own tables and facts show a filter as code. */
  grid({ columns, rows }: Grid, queue: string | null): Grid {
    const shown = (cell: Cell, at: number) => (columns[at]?.format === 'code' ? this.cell(cell, queue) : cell);
    return { columns, rows: rows.map((row) => ({ ...row, cells: row.cells.map(shown) })) };
  }

  sheet({ stats, groups }: Sheet, queue: string): Sheet {
    const shown = (fact: Fact) => (fact.format === 'code' ? { ...fact, cell: this.cell(fact.cell, queue) } : fact);
    return { stats, groups: groups.map((group) => ({ ...group, facts: group.facts.map(shown) })) };
  }

  private cell(cell: Cell, queue: string | null): Cell {
    const { value } = rich(cell);
    const shown = typeof value === 'string' ? this.filter(value, queue) : value;
    return shown === value ? cell : { ...rich(cell), value: shown };
  }

  private masked<Key extends string, T extends Record<Key, string | null> & { native?: Record<string, Plain> }>(
    item: T,
    key: Key,
    queue: string | null,
  ): T {
    const exact: string | null = item[key];
    const filter = exact && this.filter(exact, queue);
    if (filter === exact) return item;
    const native = Object.entries(item.native ?? {}).map(([name, value]) => [name, value === exact ? filter : value]);
    const shown = { ...item, [key]: filter, ...(item.native && { native: Object.fromEntries(native) as T['native'] }) };
    originals.set(shown, item);
    return shown;
  }
}
