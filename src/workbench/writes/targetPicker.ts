/** Asks where messages are to go: a queue of their own connection, or of another. */
import { notFound } from '../../base/errors';
import { listOf } from '../../base/text';
import type { ConnectionProfile } from '../../model/connection/profile';
import { placeOf, takesWrites } from '../../model/connection/writePolicy';
import type { Engine } from '../../engine/engine';
import type { Scope } from '../../engine/reads/scope';
import type { Action } from '../../engine/writes/action';
import type { Invocation } from '../commands/invocation';
import { listed, pickConnection, queueChoice } from '../commands/pickers';
import { pick, type Choice } from '../prompts/ask';
import { titleOf } from './catalog';

const recentMs = 5000;

export async function askTarget(engine: Engine, action: Action, call: Invocation): Promise<void> {
  const placeholder = `${titleOf(action)} to which queue?`;
  const scope = await call.scope();
  const others = engine.writes.pipeline.targetsFor(action, scope);
  const named = call.text('targetConnection');
  if (named === undefined && others.length === 0) return void (await call.queue('target', placeholder));

  const queuesOf = async (of: Scope) => listed((await engine.reads.snapshots.read(of, call.caller, recentMs)).queues);
  const onOwn = () => {
    const names = listOf(others.map(({ name }) => name));
    const another: Choice<null> = { label: 'On another connection…', icon: 'server', description: names, value: null };
    const choices = queuesOf(scope).then((all) => [another, ...all.map((queue) => queueChoice(queue, queue.name))]);
    return pick<string | null>(choices, { placeholder });
  };
  const onOther = async (profile: ConnectionProfile) => {
    const usual = await call.queue();
    const choices = queuesOf({ connection: profile.id }).then((all) => {
      if (all.length === 0) throw notFound(`"${profile.name}" has no queues.`);
      return all
        .sort((a, b) => Number(b.name === usual) - Number(a.name === usual))
        .map((queue) => queueChoice(queue, queue.name));
    });
    const target = await pick(choices, { title: `${titleOf(action)} to ${placeOf(profile)}`, placeholder });
    call.args.targetConnection = engine.registry.nameOf(profile);
    return target;
  };
  await call.ask('target', async () => {
    if (named !== undefined) return onOther(engine.registry.byName(named));
    const own = takesWrites(engine.registry.byId(scope.connection)) ? await onOwn() : null;
    return own ?? onOther(await pickConnection(others, undefined, `${titleOf(action)} to Another Connection`));
  });
}

/** For an action that has connections of its own to go to. With one there is nothing to ask. */
export async function askTargetConnection(engine: Engine, action: Action, call: Invocation): Promise<void> {
  const usual = engine.writes.pipeline.targetsFor(action, await call.scope());
  if (usual.length === 0 || call.quiet) return;
  call.args.targetConnection ??= engine.registry.nameOf(await pickConnection(usual, undefined, titleOf(action)));
}
