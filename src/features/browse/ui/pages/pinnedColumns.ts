import { isKind, settle, toQueuescopeError } from '../../../../base/errors';
import { guessAdvice } from '../../../../model/path/fields';
import { isPath, parsePath } from '../../../../model/path/jsonPath';
import type { Cell, ColumnOf } from '../../../../model/view/cells';
import type { PathValue } from '../../../../engine/reads/pathValues';
import type { ShownRow } from '../../../../engine/reads/shown';
import type { Drawing } from '../../../../workbench/panels/page';
import { askText, pickMany } from '../../../../workbench/prompts/ask';
import { propertyColumn } from './messageColumns';

export async function askPath(): Promise<string> {
  const asPath = (text: string) => (text.startsWith('$') ? text : `$${text.startsWith('[') ? '' : '.'}${text}`);
  const validate = (text: string) => {
    try {
      parsePath(text.trim());
      return isPath(asPath(text.trim())) ? undefined : 'Name a field, like $.order.id.';
    } catch (error) {
      return toQueuescopeError(error).message;
    }
  };
  return asPath((await askText({ prompt: 'A JSON path into the body, such as $.order.id', validate })).trim());
}

export async function pinColumns(page: Drawing, queue: string, names: readonly string[]): Promise<void> {
  const { preferences } = page.engine;
  const pinned = preferences.pinned(page.scope.connection, queue);
  const choiceOf = (name: string) => ({ label: name, value: name, picked: pinned.includes(name) });
  const choices = [...new Set([...pinned, ...names])].map(choiceOf);
  const another = { label: 'A field of the body…', description: 'by JSON path', value: '' };
  const picked =
    choices.length > 0 ? await pickMany([...choices, another], { placeholder: 'What to show as columns' }) : [''];
  const paths = picked.includes('') ? [await askPath()] : [];
  await preferences.setPinned(page.scope.connection, queue, [...new Set([...picked.filter(Boolean), ...paths])]);
}

function pathCell(value: PathValue | undefined): Cell {
  if (!value) return null;
  if ('unread' in value) return { value: '(not read)', tone: 'muted', hint: value.unread };
  const text = value.texts.length > 0 ? value.texts.map(String).join(', ') : null;
  if (!value.guessed) return text;
  return { value: text, badges: [{ label: 'Type guessed', tone: 'warning', hint: guessAdvice }] };
}

/** Bodies are read once for each page of rows, and never by a poll. */
export async function pinnedColumns(
  page: Drawing,
  queue: string,
  rows: readonly ShownRow[],
): Promise<ColumnOf<ShownRow>[]> {
  const pinned = page.engine.preferences.pinned(page.scope.connection, queue);
  const [paths, refs] = [pinned.filter(isPath), rows.map(({ ref }) => ref)];
  const unread = (why: string) => refs.map(() => paths.map(() => ({ unread: why })));
  const load = async () => {
    if (page.cause === 'poll') return unread('Refresh to read it.');
    const read = await settle(page.engine.reads.messages.valuesAt(page.scope, queue, refs, paths, page.caller));
    if (!read.ok && isKind(read.error, 'cancelled')) throw read.error;
    return read.ok ? read.value : unread(read.error.message);
  };
  const values = paths.length * refs.length > 0 ? await page.keep('pinned', [paths, refs], load) : [];
  const byRef = new Map(refs.map((ref, at) => [ref, values[at]]));
  return pinned.map((name) =>
    isPath(name)
      ? { label: name, width: 10, cell: ({ ref }) => pathCell(byRef.get(ref)?.[paths.indexOf(name)]) }
      : propertyColumn(name),
  );
}
