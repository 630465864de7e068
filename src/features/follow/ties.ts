/** Says what links each relative to where the following began. */
import type { Link } from '../search';

interface Linked {
  queue: string;
  links: readonly Link[];
}

/** The closest tie comes first. `known` is the link of the message that leads to this one. */
const ties: [holds: (own: Link, known: Link) => boolean, words: (own: Link, known: Link) => string][] = [
  [(_, known) => known.kind === 'term', () => 'has the term'],
  [(own, known) => own.kind === 'id' && known.kind === 'id', () => 'copy'],
  [(own, known) => own.kind === 'correlation' && known.kind === 'id', () => 'reply, by correlation id'],
  [(own, known) => own.kind === 'id' && known.kind === 'correlation', () => 'request, by correlation id'],
  [
    (own, known) => own.kind === 'key' || known.kind === 'key',
    (own, known) => `same ${linkName(own.name ? own : known)}`,
  ],
  [() => true, (own) => `same ${linkName(own)}`],
];

export function linkName({ kind, name }: Link): string {
  return { id: 'message id', correlation: 'correlation id', trace: 'trace id', key: `key ${name}`, term: 'term' }[kind];
}

/** Leaves out those that no followed link leads to. One that is tied only to another relative names that one's queue. */
export function tiesOf<T extends Linked>(start: readonly Link[], all: readonly T[], followed: ReadonlySet<number>) {
  const tied = new Map<T, string>();
  let leading: { links: readonly Link[]; queue?: string }[] = [{ links: start }];
  while (leading.length > 0) {
    const known = new Map<number, { link: Link; queue?: string }[]>();
    for (const { links, queue } of leading) {
      for (const link of links.filter(({ hash }) => followed.has(hash))) {
        const same = known.get(link.hash) ?? [];
        if (!same.some((each) => each.link.kind === link.kind)) known.set(link.hash, [...same, { link, queue }]);
      }
    }
    leading = all.filter((relative) => {
      if (tied.has(relative)) return false;
      const pairs = relative.links.flatMap((own) => (known.get(own.hash) ?? []).map((other) => ({ own, ...other })));
      for (const [holds, words] of ties) {
        const pair = pairs.find(({ own, link }) => holds(own, link));
        if (pair) return tied.set(relative, words(pair.own, pair.link) + (pair.queue ? `, via ${pair.queue}` : ''));
      }
      return false;
    });
  }
  return tied;
}
