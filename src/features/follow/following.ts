/** Finds the relatives of a message in one pass over the queues, and reads again only those that hold relatives of relatives. */
import { cancelled } from '../../base/errors';
import { formatCount } from '../../base/text';
import { coverageOf, type Coverage } from '../../model/coverage';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import { once } from '../../engine/reads/once';
import { type Scope, scopeKey } from '../../engine/reads/scope';
import { gapSentences, type LinkRequest, type Search, type SearchHit, searchService } from '../search';
import { LinkGraph, mostRelatives } from './linkGraph';
import { type Relative, relativesOf } from './relatives';
import { type From, startOf } from './start';
import { linkName } from './ties';

export interface FollowRequest {
  from: From;
  /** Names and globs. Without them, every queue. */
  queues?: string[];
}

export interface Followed extends Coverage {
  /** Oldest first. */
  relatives: Relative[];
  scanned: number;
  total: number | null;
  queueCount: number;
  /** The values that were too common to follow. */
  notFollowed: { link: string; count: number }[];
}

/** The links of each are held in memory. */
const mostScanned = 1_000_000;
/** The first pass does not know yet which values are common, so it keeps only so many messages of a queue. */
const firstHits = 50;

export function follow(engine: Engine, given: Scope, request: FollowRequest, caller: Caller): Promise<Followed> {
  return once(caller, ['follow', scopeKey(given), request.from, request.queues], async () => {
    const { from, queues = ['*'] } = request;
    const start = await startOf(engine, given, from, caller);
    // The message's own node and scope do not bound where its relatives are.
    const scope = 'term' in from ? given : { connection: given.connection };
    const searches: Search[] = [];
    const scan = async (names: string[], links: LinkRequest) => {
      const [before] = searches;
      const search = engine.get(searchService).start({
        ...{ scope, queues: names, links, rests: false, interactive: caller.interactive },
        ...{ criteria: 'term' in from ? { ...from, mode: 'text' } : {}, maxScanned: mostScanned, maxResults: Infinity },
      });
      searches.push(search);
      await finish(search, caller, before?.results.scanned ?? 0);
      return search;
    };
    let relatives: Relative[] = [];
    try {
      const graph = new LinkGraph();
      const wanted = start.links.map(({ hash }) => hash);
      const first = await scan(queues, {
        wanted,
        mostHits: firstHits,
        take: (queue, links) => graph.add(queue, links),
      });
      const { followed, common, counts, isCut } = await graph.familyOf(wanted, first.results.scanned, caller.signal);
      const isRelative = ({ links = [] }: SearchHit) => links.some(({ hash }) => followed.has(hash));
      const found = first.results.hits.filter(isRelative);
      const lacking = [...counts].flatMap(([queue, count]) =>
        found.filter(({ target }) => target.queue.name === queue).length < count ? queue : [],
      );
      const second =
        lacking.length > 0 ? await scan(lacking, { wanted: [...followed], mostHits: mostRelatives }) : null;
      const hits = [
        ...found.filter(({ target }) => !lacking.includes(target.queue.name)),
        ...(second?.results.hits ?? []),
      ];
      relatives = await relativesOf(engine, scope, { start, hits, followed }, caller);
      const met = [...start.links, ...hits.flatMap(({ links = [] }) => links)];
      const notFollowed = [...common].flatMap(([hash, count]) => {
        const link = met.find((each) => each.hash === hash);
        return link ? { link: linkName(link), count } : [];
      });
      const limit = `There are more relatives than the ${formatCount(relatives.length)} shown, which are the closest.`;
      const reasons = new Set(searches.flatMap(whyShort));
      const { queueCount, total } = first.progress;
      const coverage = coverageOf(start.gap, isCut && limit, ...reasons);
      return { relatives, scanned: first.results.scanned, total, queueCount, notFollowed, ...coverage };
    } finally {
      const kept = new Set(relatives.map(({ row }) => row.ref));
      const refs = searches.flatMap(({ results }) => results.hits.map(({ row }) => row.ref));
      engine.refs.release(refs.filter((ref) => !kept.has(ref)));
    }
  });
}

/** `before` is how many messages an earlier pass has read. */
async function finish(search: Search, caller: Caller, before: number): Promise<void> {
  const { results, progress } = search;
  search.onDidChange(() =>
    caller.onProgress?.(before + results.scanned, progress.total === null ? null : before + progress.total),
  );
  await search.settled(caller.signal);
  if (search.failure) throw search.failure;
  if (search.stop === 'cancelled' || search.stop === 'declined') throw cancelled();
}

function whyShort({ stop, stopReason, progress }: Search): string[] {
  const limit = `It stopped at its limit of ${formatCount(mostScanned)} messages. Name fewer queues.`;
  return [...(stopReason ? [stop === 'maxScanned' ? limit : stopReason] : []), ...gapSentences(progress.gaps)];
}
