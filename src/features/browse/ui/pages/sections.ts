import type { List, Listed, Rows, Section } from '../../../../model/view/sections';
import type { PageReads } from '../../../../model/view/layout';
import type { Block, Button, TableBlock } from '../../../../model/panel/view';
import { allows } from '../../../../model/connection/access';
import type { AccessFlag } from '../../../../model/connection/profile';
import { queueId } from '../../../../model/queueScope';
import type { Queue } from '../../../../model/topology';
import { column, gridOf, type Cell, type ColumnOf, type Route } from '../../../../model/view/cells';
import { stateColumn } from '../../../../model/view/lists';
import type { Drawing } from '../../../../workbench/panels/page';
import { attempt } from '../../../../workbench/panels/parts';
import { compareNames } from '../../../../workbench/commands/pickers';
import type { Slot } from '../../../../workbench/panels/slots';
import { unwrap } from '../../../../base/errors';

/** Gives a `Layout` its reads, and draws its sections and lists. */

export function readsOf(page: Drawing): PageReads {
  const { scope, caller } = page;
  const { stats } = page.engine.reads;
  return {
    contents: () => page.snapshot(),
    overview: async () => ({
      ...(await stats.overview(scope, caller)),
      location: (await page.snapshot()).node ?? page.profile.location,
    }),
    settings: (address) => stats.settings(scope, [address], caller),
    details: (queue) => stats.queueDetails(scope, [queue], caller),
    sheet: (queue) => stats.sheet(scope, queue, caller),
    producers: () => stats.producers(scope, caller),
  };
}

export function diagnoseButton(page: Drawing, subject: { queue: string } | { address: string }): Button {
  return page.action({ label: 'Diagnose', icon: 'pulse' }, () => page.go({ page: 'diagnosis', ...subject }));
}

function deadLettersButton(page: Drawing, source: string, keeper: string): Button {
  return page.action({ label: 'Show Its Dead Letters', hint: `In ${keeper}` }, async () => {
    const caller = { signal: new AbortController().signal, interactive: true };
    const selector = (await page.engine.reads.messages.failedIn(page.scope, source, caller)) ?? '';
    page.go({ page: 'queue', queue: keeper, tab: 'messages' }, { selector, offset: 0 });
  });
}

export async function drawSections(page: Drawing, sections: readonly Section[]): Promise<Block[]> {
  const draw = async (section: Section): Promise<Block[]> => {
    if (section.type === 'rows') return attempt(page, async () => [await tableOf<keyof Listed>(page, section)]);
    if (section.type === 'columns') return [{ type: 'columns', blocks: await drawSections(page, section.sections) }];
    if (section.type !== 'facts') return [section];
    const { deadLetters, ...block } = section;
    return [{ ...block, actions: deadLetters && [deadLettersButton(page, deadLetters.from, deadLetters.in)] }];
  };
  return (await Promise.all(sections.map(draw))).flat();
}

const accessFlags: AccessFlag[] = ['browse', 'payload', 'resubmit', 'move', 'delete'];
const readFlags = accessFlags.slice(0, 2);

function accessColumn({ profile }: Drawing): ColumnOf<Queue> {
  const possible = profile.policy === 'read-only' ? readFlags : accessFlags;
  const cell = ({ name }: Queue): Cell => {
    const allowed = possible.filter((flag) => allows(profile, name, flag));
    if (allowed.length === accessFlags.length) return { value: 'all', tone: 'muted', hint: allowed.join(', ') };
    return allowed.join(', ') || 'none';
  };
  return { label: 'Access', hint: `Which of these the connection allows: ${accessFlags.join(', ')}`, width: 14, cell };
}

async function rateColumns(page: Drawing): Promise<ColumnOf<Queue>[]> {
  const { rates } = await page.snapshot();
  const rate = (label: string, way: 'in' | 'out', what: string) =>
    column<Queue>(label, (queue) => rates.get(queueId(queue))?.[way] ?? null, {
      format: 'rate',
      hint: `${what}, between the last two readings`,
    });
  return [rate('In', 'in', 'Added'), rate('Out', 'out', 'Acknowledged')];
}

/** What holds for one kind of object on every broker. */
interface Handling<Kind extends keyof Listed, Item = Listed[Kind]> {
  key: (item: Item) => string;
  link?: (item: Item) => Route | undefined;
  slot?: (items: Item[], list: List<Kind>) => Slot;
  compare?: (a: Item, b: Item, list: List<Kind>) => number;
  extras?: (page: Drawing, list: List<Kind>) => Promise<ColumnOf<Item>[]>;
}

const handling: { [Kind in keyof Listed]: Handling<Kind> } = {
  queue: {
    key: queueId,
    link: ({ name, scope }) => ({ page: 'queue', queue: name, scope }),
    slot: (queues, { byTopic }) => ({ at: 'queueRows', queues, withTopics: byTopic }),
    compare: (a, b, { byTopic }) =>
      (byTopic && compareNames(a.address ?? '', b.address ?? '')) || compareNames(a.name, b.name),
    extras: async (page, { extras = [] }) => [
      ...(extras.includes('state') ? [stateColumn] : []),
      ...(extras.includes('rates') ? await rateColumns(page) : []),
      ...(extras.includes('access') ? [accessColumn(page)] : []),
    ],
  },
  address: {
    key: ({ name }) => name,
    link: ({ name }) => ({ page: 'address', address: name }),
    slot: () => ({ at: 'addressRows' }),
    compare: (a, b) => compareNames(a.name, b.name),
  },
  divert: {
    key: ({ name }) => name,
    link: ({ address }) => ({ page: 'address', address, tab: 'route' }),
    slot: () => ({ at: 'divertRows' }),
  },
  consumer: { key: ({ id }) => id, slot: (consumers) => ({ at: 'consumerRows', consumers }) },
  producer: {
    key: ({ id }) => id,
    link: ({ address }) => (address === null ? undefined : { page: 'address', address }),
  },
};

export async function tableOf<Kind extends keyof Listed>(
  page: Drawing,
  rows: Omit<Rows<Kind>, 'type'>,
): Promise<TableBlock> {
  const { list, title, empty = list.empty, owned } = rows;
  const { key, link, slot, compare, extras }: Handling<Kind> = handling[list.of];
  const all = Array.isArray(rows.items) ? rows.items : unwrap(rows.items);
  const items = compare && !list.keepsOrder ? all.toSorted((a, b) => compare(a, b, list)) : all;
  const columns = [...list.columns.filter(({ owner }) => !(owner && owned)), ...((await extras?.(page, list)) ?? [])];
  const grid = gridOf(columns, items, key, (item) => list.link?.(item) ?? link?.(item));
  const rowActions = slot && (await page.offers(slot(items, list))).actions;
  return { type: 'table', id: title ?? list.title, title, empty, ...grid, rowActions };
}
