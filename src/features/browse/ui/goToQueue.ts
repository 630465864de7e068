import { settle } from '../../../base/errors';
import { queueId } from '../../../model/queueScope';
import type { Route } from '../../../model/view/cells';
import type { Engine } from '../../../engine/engine';
import { type Scope, publicScope } from '../../../engine/reads/scope';
import { describeQueue, listed, noConnection } from '../../../workbench/commands/pickers';
import { pickAsTheyCome, type Choice } from '../../../workbench/prompts/ask';

const recentMs = 10_000;

async function choicesOn(engine: Engine, scope: Scope, signal: AbortSignal): Promise<Choice<Route>[]> {
  const profile = engine.registry.byId(scope.connection);
  const place = [profile.name, scope.node, profile.production && profile.environment].filter(Boolean).join(' · ');
  const read = await settle(engine.reads.snapshots.read(scope, { signal, interactive: false }, recentMs));
  if (!read.ok) {
    // A backup has no queues to miss.
    if (scope.node !== undefined && read.error.kind === 'unsupported') return [];
    const value = { ...publicScope(scope), page: 'broker' };
    const detail = read.error.problem;
    return [{ label: place, icon: 'warning', description: 'its queues are not listed', detail, value }];
  }
  const favourites = engine.preferences.favourites(profile.id);
  return listed(read.value.queues)
    .sort((a, b) => Number(favourites.has(queueId(b))) - Number(favourites.has(queueId(a))))
    .map((queue) => ({
      label: queue.name,
      icon: favourites.has(queueId(queue)) ? 'star-full' : 'inbox',
      description: [place, describeQueue(queue)].filter(Boolean).join(' · '),
      value: { ...publicScope(scope), page: 'queue', queue: queue.name, scope: queue.scope },
    }));
}

/** Lets the user pick among the queues of every connection. It asks for no password. */
export async function pickAnyQueue(engine: Engine): Promise<Route> {
  const profiles = engine.registry.list().filter(({ policy }) => policy !== 'disabled');
  if (profiles.length === 0) throw noConnection();
  const done = new AbortController();
  const lists = profiles.flatMap((profile) =>
    (profile.nodes.length > 0 ? profile.nodes : [undefined]).map((node) =>
      choicesOn(engine, { connection: profile.id, node }, done.signal),
    ),
  );
  return pickAsTheyCome(lists, { placeholder: 'Go to a queue' }).finally(() => done.abort());
}
