import * as z from 'zod';
import { QueuescopeError } from '../../base/errors';
import { queueNamed } from '../../model/queueScope';
import { conditions, watchRules, type Watch } from './watch';
import { brokerCommand, localCommand, nameArgument, type ApiCommand } from '../../engine/commands/command';
import type { Reads } from '../../engine/reads';
import { onActiveNodes } from '../../engine/reads/activeNodes';
import { known } from '../../engine/reads/snapshots';
import type { Watches } from './watches';

export function watchCommands(watches: Watches, reads: Reads): ApiCommand[] {
  const report = ({ id, connection, kind, name, scope, condition, threshold }: Watch) => ({
    id,
    connection: reads.profile({ connection }).name,
    [kind]: name,
    ...(scope !== undefined && { scope }),
    condition,
    threshold,
    alerts: watches
      .alerts()
      .filter((alert) => alert.connection === connection && (alert.watch?.id ?? id) === id)
      .map(({ text }) => text),
  });

  return [
    brokerCommand(
      'watch',
      {
        queue: nameArgument.optional(),
        address: nameArgument.optional(),
        condition: z.enum(conditions),
        threshold: z.int().min(1).optional(),
      },
      async ({ connection, scope: given }, { queue, address, condition, threshold }, caller) => {
        const name = queue ?? address;
        if (name === undefined || (queue !== undefined && address !== undefined)) {
          throw new QueuescopeError(
            'invalid-input',
            'watch: Give either the argument "address" or the argument "queue".',
          );
        }
        const kind = queue === undefined ? 'address' : 'queue';
        const { read } = await onActiveNodes(reads.stats, { connection }, caller, (at) =>
          reads.snapshots.read(at, caller),
        );
        const all = read.flatMap(({ value }): { name: string }[] =>
          kind === 'queue' ? value.queues : known(value.addresses),
        );
        if (!all.some((each) => each.name === name))
          throw new QueuescopeError('not-found', `There is no ${kind} ${name}.`);
        const holder = read.find(({ value }) => value.queues.some((each) => each.name === queue));
        const scope = holder && queueNamed(holder.value.queues, name, given).scope;
        const { unit, usual } = watchRules[condition];
        return report(
          await watches.add({
            connection,
            kind,
            name,
            scope,
            condition,
            threshold: unit ? (threshold ?? usual) : usual,
          }),
        );
      },
    ),

    localCommand('listWatches', {}, () => Promise.resolve({ rows: watches.list().map(report), complete: true })),

    localCommand('unwatch', { watch: nameArgument }, async ({ watch: id }) => {
      const watch = watches.list().find((each) => each.id === id);
      if (!watch) throw new QueuescopeError('not-found', `There is no watch ${id}.`);
      const removed = report(watch);
      await watches.remove(id);
      return removed;
    }),
  ];
}
