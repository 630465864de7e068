import { groupBy } from '../../base/groupBy';
import { formatCount, listOf, plural } from '../../base/text';
import type { Badge } from '../../model/view/cells';
import type { RowLook } from './row';

/** The names that start with `prefix`, which ends in a dot. */
export interface Folder<T> {
  prefix: string;
  members: T[];
}

/** What a folder must know of the things in it. */
export interface Foldable<T> {
  noun: [one: string, many: string];
  nameOf(item: T): string;
  marksOf(item: T): Badge[];
}

/**
 * One level below `prefix`, with each folder in the place of its first member. A folder has at least two members, and
 * takes in the levels that they all share.
 */
export function fold<T>(items: readonly T[], nameOf: (item: T) => string, prefix = ''): (Folder<T> | { item: T })[] {
  const nextLevel = (item: T, above: string) => {
    const name = nameOf(item);
    const end = name.indexOf('.', above.length + 1) + 1;
    return end > 0 && end < name.length ? name.slice(0, end) : undefined;
  };
  const groups = groupBy(items, (item) => nextLevel(item, prefix) ?? Symbol());
  return [...groups].flatMap<Folder<T> | { item: T }>(([level, members]) => {
    if (members.length < 2 || typeof level !== 'string') return members.map((item) => ({ item }));
    for (let shared = level; ;) {
      const [deeper, ...others] = new Set(members.map((item) => nextLevel(item, shared)));
      if (deeper === undefined || others.length > 0) return { prefix: shared, members };
      shared = deeper;
    }
  });
}

/** For the icon named `folder`, the editor indents a level as the file icon theme would, which misplaces its neighbours. */
const icon = 'symbol-folder';

/** A closed folder must not hide what needs a look, so it bears the marks of its members. */
export function folderLook<T>({ prefix, members }: Folder<T>, kind: Foldable<T>): RowLook {
  const marked = members.flatMap((item) => {
    const mark = kind.marksOf(item).find(({ tone }) => tone === 'warning' || tone === 'error');
    return mark ? { tone: mark.tone, line: `${kind.nameOf(item)} (${mark.label.toLowerCase()})` } : [];
  });
  const mark: Badge = {
    label: `${formatCount(marked.length)} to look at`,
    tone: marked.some(({ tone }) => tone === 'error') ? 'error' : 'warning',
    icon,
    hint: listOf(marked.map(({ line }) => line)),
  };
  const aside = plural(members.length, ...kind.noun);
  return { label: prefix.slice(0, -1), icon, marks: marked.length > 0 ? [mark] : [], aside };
}
