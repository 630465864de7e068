import { isKind, settle, type Outcome } from '../../base/errors';
import { formatCount, listOf, plural } from '../../base/text';
import type { Badge } from '../../model/view/cells';
import type { QueueContainer } from '../../model/view/containers';
import { numberIn, type Native } from '../native';
import { storeId } from './durables';
import { clustersSchema, quorumSchema, storesSchema, type Quorum } from './replies';
import type { StoreKey, WebApi } from './webApi';

export interface Store extends StoreKey {
  native: Native;
}

export interface PersistenceCluster {
  name: string;
  quorum: Outcome<Quorum>;
  stores: Store[];
  /** Why its stores are not known. */
  unlisted: string | null;
}

/** The outcome of a read that may fail alone. A refused login or a cancel ends the whole reading. */
export async function part<T>(read: Promise<T>): Promise<Outcome<T>> {
  const outcome = await settle(read);
  if (!outcome.ok && isKind(outcome.error, 'login', 'cancelled')) throw outcome.error;
  return outcome;
}

export async function readClusters(api: WebApi, signal: AbortSignal): Promise<PersistenceCluster[]> {
  const clusters = await api.get(['clusters'], clustersSchema, signal);
  return Promise.all(
    clusters.map(async ({ name, stores: configured }) => {
      const [quorum, listed] = await Promise.all([
        part(api.get(['clusters', name, 'quorum'], quorumSchema, signal)),
        part(api.get(['clusters', name, 'stores'], storesSchema, signal)),
      ]);
      const stats = new Map(listed.ok ? listed.value.map((store) => [store.name, store.native]) : []);
      const names = [...new Set([...stats.keys(), ...(configured ?? [])])];
      const stores = names.map((store) => ({ cluster: name, store, native: stats.get(store) ?? {} }));
      return { name, quorum, stores, unlisted: listed.ok || configured ? null : listed.error.problem };
    }),
  );
}

export function hasLostQuorum({ quorum }: PersistenceCluster): boolean {
  return quorum.ok && !quorum.value.held;
}

export function quorumMarks({ name, quorum }: PersistenceCluster): Badge[] {
  if (!quorum.ok) return [{ label: 'Quorum unknown', tone: 'warning', icon: 'question', hint: quorum.error.problem }];
  const { held, native, missing, errors } = quorum.value;
  const absent = missing.length > 0 ? ` Out of the quorum: ${listOf(missing)}.` : '';
  if (held) return absent ? [{ label: 'Server missing', tone: 'warning', icon: 'warning', hint: absent.trim() }] : [];
  const [present, needed] = [numberIn(native, 'current_member_count'), numberIn(native, 'min_member_count')];
  const count =
    present === null || needed === null ? '' : `: it has ${present} of the ${plural(needed, 'server')} that it needs`;
  const said = errors.length > 0 ? ` It reports: ${errors.join('; ')}` : '';
  const hint = `The cluster ${name} has lost its quorum${count}.${absent}${said}`;
  return [{ label: 'No quorum', tone: 'error', icon: 'error', hint }];
}

export function toPlace(cluster: PersistenceCluster): QueueContainer {
  const { name, quorum, stores } = cluster;
  const members = (key: string) => (quorum.ok ? numberIn(quorum.value.native, key) : null);
  const [present, all] = [members('current_member_count'), members('max_member_count')];
  return {
    id: name,
    kind: 'Cluster',
    name,
    icon: 'server-environment',
    summary: present === null || all === null ? undefined : `${formatCount(present)} of ${plural(all, 'server')}`,
    marks: quorumMarks(cluster),
    tab: 'clusters',
    children: stores.map((store) => {
      const count = numberIn(store.native, 'message_count');
      return {
        id: storeId(store),
        kind: 'Store',
        name: store.store,
        icon: 'database',
        summary: count === null ? undefined : `${formatCount(count)} stored`,
        marks: [],
        tab: 'stores',
        children: [],
      };
    }),
  };
}
