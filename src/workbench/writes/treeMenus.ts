import * as vscode from 'vscode';
import { flagsFor } from '../../model/connection/access';
import { policyRefusal } from '../../model/connection/writePolicy';
import { listOf } from '../../base/text';
import type { Action } from '../../engine/writes/action';
import { refusalOf } from '../../engine/writes/permission';
import { scopeKey } from '../../engine/reads/scope';
import type { Workbench } from '../workbench';
import { inform } from '../prompts/notify';
import type { RowSubject } from '../tree/row';
import { actionsOn, actionsOnMessages, takesSelection } from './catalog';

function commandFor({ name, withoutNoun }: Action, { queue }: RowSubject): string {
  return ((queue?.noun ?? 'queue') !== 'queue' && withoutNoun?.name) || name;
}

function actionsOf(all: readonly Action[], subject: RowSubject): Action[] {
  const { kind, queue } = subject;
  const target = kind === 'node' || kind === 'group' ? 'broker' : kind;
  const hasSome = (action: Action) => (action.onScheduled ? queue?.scheduledCount : queue?.waitingCount) !== 0;
  return [
    ...(target === 'notice' ? [] : actionsOn(all, target, subject)),
    ...(queue ? actionsOnMessages(all, queue.name).filter((action) => takesSelection(action) && hasSome(action)) : []),
  ];
}

/**
 * Gives a tree row the word `can:NAME` for each write that its menu shows. A native menu cannot say why an entry is
 * missing, so a row that the policy restricts gets `restricted`, and with it one entry that tells.
 */
export function addTreeMenus({ tree, engine, commands }: Workbench): vscode.Disposable {
  const { pipeline } = engine.writes;
  const offered = new Map<string, ReadonlySet<string>>();

  const offeredFor = ({ scope, snapshot }: RowSubject): ReadonlySet<string> | undefined => {
    if (!snapshot) return undefined;
    const key = JSON.stringify([scopeKey(scope), snapshot.identity]);
    if (!offered.has(key)) {
      offered.set(key, new Set());
      pipeline.offered(scope).then(
        (names) => {
          offered.set(key, new Set(names));
          tree.redraw();
        },
        () => offered.delete(key),
      );
    }
    return offered.get(key);
  };

  tree.addContext((subject) => {
    const profile = engine.registry.find(subject.scope.connection)?.profile;
    const names = offeredFor(subject);
    if (!profile || !names) return [];
    const on = { queue: subject.queue?.name ?? subject.address?.name ?? null };
    const words = actionsOf(pipeline.actions, subject)
      .filter(({ name }) => names.has(name))
      .map((action) => (refusalOf(profile, action, on) ? 'restricted' : `can:${commandFor(action, subject)}`));
    return [...new Set(words)];
  });

  commands.add('explainRestrictions', async (call) => {
    const profile = engine.registry.byId((await call.scope()).connection);
    const name = call.text('queue') ?? call.text('address') ?? '';
    const flags = flagsFor(profile, name).map((flag) => `"${flag}"`);
    const allowed = listOf(flags, 8);
    const access = `The access rules of "${profile.name}" allow ${allowed ? `only ${allowed}` : 'nothing'} on ${name}.`;
    void inform(policyRefusal(profile)?.message ?? access);
  });

  return vscode.Disposable.from(
    engine.registry.onDidChange(() => offered.clear()),
    ...pipeline.actions.flatMap(({ name, withoutNoun }) =>
      withoutNoun
        ? vscode.commands.registerCommand(`queuescope.${withoutNoun.name}`, (row: unknown) =>
            vscode.commands.executeCommand(`queuescope.${name}`, row),
          )
        : [],
    ),
  );
}
