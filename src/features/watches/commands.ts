import * as z from 'zod';
import { invalid, notFound } from '../../base/errors';
import { queueNamed } from '../../model/queueScope';
import { completenessOf, whole } from '../../model/coverage';
import { conditions, watchRules, type Watch } from './watch';
import { defineCommand, nameArgument } from '../../engine/commands/command';
import { inTreeTitle, onTreeRow, rowIs } from '../../engine/commands/menus';
import { countOrNull, listOfRows, text } from '../../engine/commands/results';
import type { Engine } from '../../engine/engine';
import { onActiveNodes } from '../../engine/reads/activeNodes';
import { known } from '../../engine/reads/snapshots';
import { watchService } from './watches';

const watchReport = z
  .object({
    id: text,
    connection: text,
    queue: text.optional(),
    address: text.optional(),
    scope: text.optional(),
    condition: z.enum(conditions),
    threshold: countOrNull,
    alerts: z.array(text),
  })
  .meta({ title: 'watch' });

function report(engine: Engine, watch: Watch) {
  const { id, connection, kind, name, scope, condition, threshold } = watch;
  const alerts = engine.get(watchService).alertsOn(watch);
  return {
    id,
    connection: engine.reads.profile({ connection }).name,
    [kind]: name,
    ...(scope !== undefined && { scope }),
    condition,
    threshold,
    alerts: alerts.map(({ text }) => text),
  };
}

export const watch = defineCommand({
  name: 'watch',
  title: 'Watch…',
  description: 'Raises an alert when a condition holds on a queue or an address.',
  menus: [onTreeRow('2_keep@2', rowIs('queue', 'address'))],
  arguments: {
    queue: nameArgument.optional().describe('The queue to watch.'),
    address: nameArgument.optional().describe('In place of `queue`: the address to watch.'),
    condition: z.enum(conditions).describe('What raises the alert.'),
    threshold: z.int().min(1).optional().describe('The figure that the condition compares with, where it has one.'),
  },
  result: watchReport,
  async run({ queue, address, condition, threshold }, { engine, scope: { connection, queueScope: given }, caller }) {
    const name = queue ?? address;
    if (name === undefined || (queue !== undefined && address !== undefined)) {
      throw invalid('watch: Give either the argument "address" or the argument "queue".');
    }
    const kind = queue === undefined ? 'address' : 'queue';
    const { stats, snapshots } = engine.reads;
    const { read } = await onActiveNodes(stats, { connection }, caller, (at) => snapshots.read(at, caller));
    const all = read.flatMap(({ value }): { name: string }[] =>
      kind === 'queue' ? value.queues : known(value.addresses),
    );
    if (!all.some((each) => each.name === name)) throw notFound(`There is no ${kind} ${name}.`);
    const holder = read.find(({ value }) => value.queues.some((each) => each.name === queue));
    const scope = holder && queueNamed(holder.value.queues, name, given).scope;
    const { unit, usual } = watchRules[condition];
    const rule = { condition, threshold: unit ? (threshold ?? usual) : usual };
    return report(engine, await engine.get(watchService).add({ connection, kind, name, scope, ...rule }));
  },
});

export const listWatches = defineCommand({
  name: 'listWatches',
  title: 'List Watches',
  description: 'Lists the watches.',
  menus: [inTreeTitle('1_go@5')],
  local: true,
  arguments: {},
  result: listOfRows(watchReport),
  run(_, { engine }) {
    const watches = engine.get(watchService).list();
    return Promise.resolve({ rows: watches.map((each) => report(engine, each)), ...completenessOf(whole) });
  },
});

export const unwatch = defineCommand({
  name: 'unwatch',
  title: 'Stop Watching…',
  description: 'Removes the watch with this id.',
  local: true,
  arguments: { watch: nameArgument.describe("A watch's id.") },
  result: watchReport,
  async run({ watch: id }, { engine }) {
    const watches = engine.get(watchService);
    const watch = watches.list().find((each) => each.id === id);
    if (!watch) throw notFound(`There is no watch ${id}.`);
    const removed = report(engine, watch);
    await watches.remove(id);
    return removed;
  },
});
