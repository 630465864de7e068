import type { Row } from './row';

/**
 * Remembers what the editor has drawn, so that a refresh redraws only the rows that differ. While a row is redrawn the
 * editor forgets everything below it, and a click or a menu there would lose its row.
 */
export class DrawnRows {
  private readonly items = new WeakMap<Row, string>();
  private readonly lists = new WeakMap<Row, Row[]>();
  private roots: Row[] = [];

  constructor(
    private readonly childrenOf: (row: Row | undefined) => Row[],
    private readonly itemOf: (row: Row) => object,
  ) {}

  drewItem<Item extends object>(row: Row, item: Item): Item {
    this.items.set(row, JSON.stringify(item));
    return item;
  }

  drewChildren(parent: Row | undefined, rows: Row[]): Row[] {
    if (parent) this.lists.set(parent, rows);
    else this.roots = rows;
    return rows;
  }

  /** Brings the drawn rows up to date in place, and gives those to redraw. `undefined` stands for the whole tree. */
  update(parent?: Row): (Row | undefined)[] {
    const drawn = parent ? this.lists.get(parent) : this.roots;
    if (!drawn) return [];
    const fresh = this.childrenOf(parent);
    if (fresh.length !== drawn.length || fresh.some(({ id }, index) => id !== drawn[index]?.id)) return [parent];
    return drawn.flatMap((row, index) => {
      Object.assign(row, fresh[index]);
      return this.items.get(row) === JSON.stringify(this.itemOf(row)) ? this.update(row) : [row];
    });
  }
}
