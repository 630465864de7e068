import type { SurveyGap } from '../../model/capabilities/inventory';
import { isKind } from '../../base/errors';
import { formatCount, listOf } from '../../base/text';
import { numberIn, textIn } from '../native';
import { hasLostQuorum, part, readClusters, type Store } from './clusters';
import { storeId, toDurable, type Durable, type Kind } from './durables';
import { durablesSchema, storesSchema, type DurableRow } from './replies';
import { durablesPath, type WebApi } from './webApi';

/** Only the first of these paths is in the manual, and only from 7.1. */
const destinationLists = ['topics', 'queues', 'maps'] as const;
const allLists: Kind[] = [...destinationLists, 'durables'];

/** How a server that lacks such a list fails. */
const absent = ['not-found', 'unsupported', 'invalid-input', 'unexpected-reply'] as const;

function identityOf(durable: Durable): string {
  return JSON.stringify([storeId(durable), textIn(durable.native, 'durable_id') ?? durable.name]);
}

/** A row that does not say where it is can only be found through its store. */
function placed(rows: readonly DurableRow[], kind: Kind): Durable[] {
  return rows.flatMap((row) => {
    const [cluster, store] = [textIn(row.native, 'cluster'), textIn(row.native, 'store')];
    return cluster === null || store === null ? [] : [toDurable(row, { cluster, store }, kind)];
  });
}

/**
 * The FTL manual does not say whether its lists are paged, so they are checked against the store's own count. Durables
 * can also come and go meanwhile.
 */
async function shortfall(api: WebApi, store: Store, listed: number, signal: AbortSignal): Promise<string | null> {
  if ((numberIn(store.native, 'durable_count') ?? 0) <= listed) return null;
  const again = await part(api.get(['clusters', store.cluster, 'stores'], storesSchema, signal));
  const now = again.ok ? again.value.find(({ name }) => name === store.store)?.native : store.native;
  const count = numberIn(now, 'durable_count') ?? 0;
  if (count <= listed) return null;
  return `The server listed ${formatCount(listed)} of the ${formatCount(count)} durables of the store ${store.store}.`;
}

export type DurableListing = Awaited<ReturnType<typeof listDurables>>;

/** Every durable that a server lists, and why any others could not be listed. */
export async function listDurables(api: WebApi, signal: AbortSignal) {
  const [clusters, lists] = await Promise.all([
    readClusters(api, signal),
    Promise.all(
      destinationLists.map(async (kind) => ({ kind, read: await part(api.get([kind], durablesSchema, signal)) })),
    ),
  ]);
  const failures = lists.flatMap(({ read }) => (read.ok ? [] : [read.error]));
  const fault = failures.find((error) => !isKind(error, ...absent));
  // A lost quorum explains a failure, and is what the user most needs to see.
  const lost = clusters.filter(hasLostQuorum);
  if (fault && lost.length === 0) throw fault;

  const found = new Map<string, Durable>();
  const add = (durable: Durable) => found.has(identityOf(durable)) || found.set(identityOf(durable), durable);
  for (const { kind, read } of lists) if (read.ok) placed(read.value, kind).forEach(add);
  const countIn = ({ cluster, store }: Store) =>
    [...found.values()].filter((each) => each.cluster === cluster && each.store === store).length;
  const unserved = lists.flatMap(({ kind, read }) => (read.ok ? [] : [kind]));

  const gaps: SurveyGap[] = [];
  const readStore = async (store: Store) => {
    const read = await part(api.get(durablesPath(store), durablesSchema, signal));
    if (read.ok) {
      for (const row of read.value) add(toDurable(row, store));
      const reason = await shortfall(api, store, countIn(store), signal);
      if (reason) gaps.push({ reason, lists: allLists });
    } else if (!lost.some(({ name }) => name === store.cluster)) {
      const subject = unserved.length > 0 ? `The list of ${listOf(unserved)}` : 'The list of other durables';
      const reason = `${subject} is unavailable for the store ${store.store}. ${read.error.problem}`;
      gaps.push({ reason, lists: [...unserved, 'durables'] });
    }
    return read;
  };
  const stores = clusters.flatMap((cluster) => cluster.stores);
  const unaccounted = stores.filter((store) => countIn(store) !== numberIn(store.native, 'durable_count'));
  const reads = await Promise.all(unaccounted.map(readStore));

  const [failed] = reads.flatMap((read) => (read.ok ? [] : [read.error]));
  const nothingRead = failures.length === lists.length && !reads.some(({ ok }) => ok);
  if (failed && nothingRead && lost.length === 0) throw failed;
  for (const { name, unlisted } of clusters) {
    if (unlisted) gaps.push({ reason: `The stores of ${name} could not be listed. ${unlisted}`, lists: allLists });
  }
  for (const { name } of lost) {
    const reason = `Without a quorum, what the cluster ${name} holds may be missing or out of date.`;
    gaps.push({ reason, lists: allLists });
  }
  return { clusters, durables: [...found.values()], gaps: gaps.sort((a, b) => a.reason.localeCompare(b.reason)) };
}
