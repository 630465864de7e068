import * as z from 'zod';
import { type StateStore, storedState } from '../../base/storedState';
import type { ColumnLayout } from '../../model/panel/columnLayout';
import { columnLayoutSchema } from '../../model/panel/messages';

const stored = storedState(
  'tableLayouts',
  z.object({ tables: z.array(z.object({ page: z.string(), table: z.string(), layout: columnLayoutSchema })) }),
);

/** The columns that the user chose for the tables of one kind of page, on every connection. */
export function layoutsOn(state: StateStore, page: string): [table: string, ColumnLayout][] {
  const tables = stored.read(state)?.tables ?? [];
  return tables.filter((entry) => entry.page === page).map(({ table, layout }) => [table, layout]);
}

export async function saveLayout(state: StateStore, page: string, table: string, layout: ColumnLayout): Promise<void> {
  const others = stored.read(state)?.tables.filter((entry) => entry.page !== page || entry.table !== table) ?? [];
  await stored.write(state, { tables: layout.length > 0 ? [...others, { page, table, layout }] : others });
}
