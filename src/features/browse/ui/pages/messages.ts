import { accessRefusal, allows } from '../../../../model/connection/access';
import { isKind, settle } from '../../../../base/errors';
import { formatCount } from '../../../../base/text';
import { compact } from '../../../../base/compact';
import type { Queue } from '../../../../model/topology';
import { gridOf, type ColumnOf } from '../../../../model/view/cells';
import type { Block } from '../../../../model/panel/view';
import { gapBanners } from '../../../../model/view/overviews';
import type { MessageGrouping, ShownPage } from '../../../../engine/reads/messageReads';
import { visibilityOf, type ShownRow } from '../../../../engine/reads/shown';
import { askText, pick, type Choice } from '../../../../workbench/prompts/ask';
import { textOf, type ActionInput, type ActionLook, type PageContext } from '../../../../workbench/panels/page';
import { attempt, banner, failureBlock, inMenu, note, refusalNote } from '../../../../workbench/panels/parts';
import { countBlocks, type CountsState } from './messageCounts';
import { listColumns, messageColumns, metadataColumns, propertyColumn, propertyNames } from './messageColumns';
import { askPath, pinColumns, pinnedColumns } from './pinnedColumns';
import { unlockActions } from './unlocking';
import { lastOffset, pagerOf } from '../../../../workbench/panels/pager';
import type { CommandName } from '../../../../workbench/commands/names';

export type MessagesState = CountsState;

type Context = PageContext<MessagesState>;

async function readPage(page: Context, queue: Queue, limit: number): Promise<ShownPage & { offset: number }> {
  const { state, scope, caller } = page;
  const { messages } = page.engine.reads;
  const { selector } = state;
  const read = async (offset: number) => ({
    ...(await messages.browse(scope, queue.name, { selector, offset, limit }, caller)),
    offset,
  });
  if (state.offset !== 'last') {
    const asked = await read(state.offset);
    if (asked.rows.length > 0 || state.offset === 0) return asked;
  }
  // The end was asked for, or the queue has shrunk below the page that was.
  const { count } = await messages.count(scope, queue.name, { selector }, caller);
  const end = await read(lastOffset(count, limit));
  // If the end is out of reach, the last reachable page is shown instead.
  const last = end.rows.length === 0 && end.reached ? await read(lastOffset(end.reached, limit)) : end;
  return { ...last, total: last.total ?? (last.more ? null : count) };
}

async function askGrouping(page: Context, queue: string, names: readonly string[]): Promise<MessageGrouping> {
  const origin = { by: 'origin' } as const;
  if (!allows(page.profile, queue, 'payload') && !allows(page.profile, queue, 'content')) return origin;
  const properties: Choice<MessageGrouping | 'property'>[] = [
    ...names.map((name) => ({ label: name, icon: 'symbol-property', value: { by: 'property', name } as const })),
    { label: 'Another property…', icon: 'edit', value: 'property' },
  ];
  const choices: Choice<MessageGrouping | 'property' | 'path'>[] = [
    { label: 'Original address', description: 'where each failed', icon: 'type-hierarchy-super', value: origin },
    { label: 'A field of the body…', description: 'by JSON path', icon: 'json', value: 'path' },
    ...(allows(page.profile, queue, 'content') ? properties : []),
  ];
  const validate = (text: string) => (text ? undefined : 'Type a name.');
  const picked = await pick(choices, { placeholder: 'Count the messages by what?' });
  if (picked === 'path') return { by: 'path', name: await askPath() };
  if (picked !== 'property') return picked;
  return { by: 'property', name: await askText({ prompt: 'The name of the property', validate }) };
}

function selectorForm(page: Context, queue: Queue, names: string[], metadataOnly: boolean): Block {
  const { state } = page;
  const apply = (selector: string) =>
    Object.assign(state, { selector: selector.trim(), offset: 0, revision: state.revision + 1 });
  const noFields = accessRefusal(page.profile, queue.name, 'payload', 'Pinning a column')?.problem;
  const onContent = () => [
    page.action(
      { label: 'Count…', icon: 'graph', hint: 'By origin, a property or a field of the body' },
      async ({ values }) => {
        state.counting = { grouping: await askGrouping(page, queue.name, names) };
        const typed = textOf(values, 'selector');
        if (typed.trim() !== state.selector) apply(typed);
      },
    ),
    page.action(
      {
        label: 'Pin…',
        icon: 'pin',
        hint: 'Show properties or fields of the body as columns',
        disabled: names.length > 0 ? undefined : noFields,
      },
      () => pinColumns(page, queue.name, names),
    ),
  ];
  const placeholder = metadataOnly ? `Selector on ${names.join(', ')}` : "Selector, such as tenant = 'acme'";
  const options = names.map((name) => ({ value: name, label: name }));
  return {
    type: 'form',
    id: 'Selector',
    inline: true,
    revision: state.revision,
    fields: [
      { id: 'selector', kind: 'selector', label: 'Selector', wide: true, value: state.selector, placeholder, options },
    ],
    actions: compact(
      page.action({ label: 'Apply' }, ({ values }) => apply(textOf(values, 'selector'))),
      state.selector !== '' &&
        page.action({ label: 'Clear Selector', icon: 'clear-all', look: 'icon' }, () => apply('')),
      ...(metadataOnly ? [] : onContent()),
    ),
  };
}

function whyEmpty({ scheduledCount, deliveringCount }: Queue, selector: string): string {
  const elsewhere = [
    scheduledCount && `${formatCount(scheduledCount)} scheduled`,
    deliveringCount && `${formatCount(deliveringCount)} in flight`,
  ].filter(Boolean);
  const rest = elsewhere.length > 0 ? ` A browse never lists the ${elsewhere.join(' and ')}: see the other tabs.` : '';
  if (selector) return `No waiting message in the whole queue matches this selector.${rest}`;
  return rest ? `No message is waiting.${rest}` : 'This queue is empty.';
}

async function columnsFor(page: Context, queue: Queue, rows: readonly ShownRow[]): Promise<ColumnOf<ShownRow>[]> {
  const { time, id, correlation, origin, size, body } = messageColumns;
  if (visibilityOf(page.profile, queue.name) === 'ids')
    return [{ ...id, minor: false }, origin, time, size, correlation];
  const pinned = await pinnedColumns(page, queue.name, rows);
  if (queue.lastValueKey === null) return listColumns(rows, pinned);
  return [propertyColumn(queue.lastValueKey, 'Key'), { ...body, label: 'Value' }, ...pinned, time, size];
}

/** `bare` is given for a broker that lists no content. `selectable` is all that a selector can read there. */
export async function messagesTab(
  page: Context,
  queue: Queue,
  bare?: { selectable: string[]; hasBodies: boolean },
): Promise<Block[]> {
  const { state } = page;
  const [metadataOnly, selectable] = [bare !== undefined, bare?.selectable];
  const limit = page.engine.preferences.pageSize;
  const read = await settle(
    page.keep('page', [state.selector, state.offset, state.revision, limit], () => readPage(page, queue, limit)),
  );
  if (!read.ok) {
    if (isKind(read.error, 'cancelled')) throw read.error;
    const form = state.selector ? [selectorForm(page, queue, selectable ?? [], metadataOnly)] : [];
    return [...form, failureBlock(read.error, page)];
  }
  const { rows, offset, total, more, gaps, notice, wholeBodiesUnavailable, queue: asRead } = read.value;
  const selector = state.selector || undefined;
  const [matching, picked] = await Promise.all([
    page.offers({ at: 'matching', queue, place: 'waiting', selector, rows }),
    page.offers({ at: 'messageRows', queue: queue.name, place: 'waiting', rows, unread: wholeBodiesUnavailable }),
  ]);
  const onContent = (look: ActionLook, name: CommandName, args: (refs: string[]) => object) => {
    const disabled = accessRefusal(page.profile, queue.name, 'payload', look.label)?.problem;
    const argsOf = (input: ActionInput) => ({ queue: queue.name, ...args(input.rows) });
    return bare && (!bare.hasBodies || wholeBodiesUnavailable)
      ? []
      : [page.command({ ...look, disabled }, name, argsOf)];
  };
  const openBody = onContent({ label: 'Open Body', icon: 'go-to-file', look: 'icon' }, 'openBody', ([ref]) => ({
    ref,
  }));
  const compare = onContent({ label: 'Compare', icon: 'diff' }, 'compareMessages', (refs) => ({ refs }));
  const columns = metadataOnly ? metadataColumns(rows) : await columnsFor(page, queue, rows);
  const linkOf = ({ ref }: ShownRow) => ({ page: 'message', queue: queue.name, ref });
  const noneListed = selector ? 'None of those examined matches this selector.' : 'None could be listed.';
  const moved = queue.added !== asRead.added || queue.waitingCount !== asRead.waitingCount;
  const why = rows.length > 0 && wholeBodiesUnavailable;
  const unlock = why && bare?.hasBodies ? await unlockActions(page, queue.name, { why }) : [];
  const reread = page.action(
    { label: 'Queue has changed: read again', icon: 'refresh', urgent: true },
    () => state.revision++,
  );

  return [
    selectorForm(page, queue, selectable ?? propertyNames(rows), metadataOnly),
    ...(await attempt(page, () => countBlocks(page, asRead))),
    ...gapBanners(gaps),
    ...compact<string>(notice).map(note),
    ...(why ? [unlock.length > 0 ? banner('info', why, unlock) : note(why)] : []),
    ...(rows.length > 0 ? refusalNote(matching) : []),
    {
      type: 'table',
      id: 'Messages',
      fixed: true,
      ...gridOf(columns, rows, (row) => row.ref, linkOf),
      empty: gaps.length > 0 ? noneListed : whyEmpty(asRead, state.selector),
      actions: [...(rows.length > 0 ? matching.actions : []), ...(moved ? [reread] : [])],
      rowActions: [...openBody, ...inMenu(picked.actions)],
      selectionActions: [...picked.actions, ...compare],
      pager: pagerOf(page, {
        offset,
        shown: rows.length,
        total,
        more,
        qualifier: selector && 'matching',
        lastLabel: 'Jump to Newest',
        endOutOfReach: gaps.length > 0,
        moveTo: (to) => Object.assign(state, { offset: to }, to === 'last' && { revision: state.revision + 1 }),
      }),
    },
  ];
}
