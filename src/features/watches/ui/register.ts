import * as vscode from 'vscode';
import { notFound } from '../../../base/errors';
import { clip, plural } from '../../../base/text';
import { conditions, describeCondition, watchRules, type Watch } from '../watch';
import type { Engine } from '../../../engine/engine';
import { type Alert, watchService } from '../watches';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { Workbench } from '../../../workbench/workbench';
import { askText, pick } from '../../../workbench/prompts/ask';
import { inform, showError, warn } from '../../../workbench/prompts/notify';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import { askQueueOrAddress } from '../../../workbench/commands/queueOrAddress';

async function askWatch(call: Invocation, engine: Engine): Promise<void> {
  await askQueueOrAddress(call, engine, 'Watch which queue or address?');
  if (call.args.condition !== undefined) return;
  const title = `Watch ${call.text('queue') ?? call.text('address')}`;
  const { has } = await engine.reads.stats.offer(await call.scope(), call.caller);
  const choices = conditions
    .filter((condition) => (condition !== 'unrouted' || has.addresses) && (condition !== 'scheduled' || has.scheduled))
    .map((value) => ({ label: watchRules[value].label, value }));
  const condition = (call.args.condition = await pick(choices, { title, placeholder: 'What should it look out for?' }));
  const { unit, usual, rising } = watchRules[condition];
  if (unit === undefined || rising || call.args.threshold !== undefined) return;
  const validate = (text: string) => (/^[1-9]\d{0,14}$/.test(text.trim()) ? undefined : 'Type a whole number above 0.');
  call.args.threshold = Number(
    await askText({ title, prompt: `Tell me at this many ${unit}`, value: String(usual), validate }),
  );
}

function pickWatch(engine: Engine, placeholder: string): Promise<Watch> {
  const watches = engine.get(watchService);
  const choices = watches.list().map((watch) => {
    const [alert] = watches.alertsOn(watch);
    return {
      label: watch.name,
      icon: alert ? 'bell-dot' : 'bell',
      description: `${engine.registry.byId(watch.connection).name} · ${describeCondition(watch)}`,
      detail: alert?.text,
      value: watch,
    };
  });
  if (choices.length > 0) return pick(choices, { placeholder });
  throw notFound('Nothing is being watched.', 'Choose Watch on a queue or address.');
}

/** Notifications, the status bar item, and the commands that start and stop watches. */
export function register({ engine, commands, panels, tree }: Workbench): vscode.Disposable {
  const watches = engine.get(watchService);
  const look = async ({ connection, node, watch }: Omit<Alert, 'key' | 'text'>) => {
    panels.open(
      watch
        ? { page: 'diagnosis', connection, node, scope: watch.scope, [watch.kind]: watch.name }
        : { page: 'broker', connection },
    );
    if (watch) await watches.acknowledge(watch.id);
  };

  commands.present('watch', {
    ask: (call) => askWatch(call, engine),
    show: (call) =>
      void inform(`Watching ${call.text('queue') ?? call.text('address')} while the editor is open, or a worker runs.`),
  });
  commands.present('listWatches', {
    ask: () => Promise.resolve(),
    show: () => {
      pickWatch(engine, 'Choose a watch to diagnose')
        .then((watch) => look({ ...watch, watch }))
        .catch(showError);
    },
  });
  commands.present('unwatch', {
    ask: (call) => call.ask('watch', async () => (await pickWatch(engine, 'Stop which watch?')).id),
  });
  commands.add('showAlerts', async () => {
    const [only, ...more] = watches.alerts();
    if (!only) return void inform('No watch is raised.');
    const choices = [only, ...more].map((alert) => ({ label: alert.text, icon: 'bell-dot', value: alert }));
    await look(more.length === 0 ? only : await pick(choices, { placeholder: 'Which one?' }));
  });

  let watched = watches.list();
  tree.addMarks(({ scope, queue, address }) => {
    const on = (watch: Watch) =>
      watch.connection === scope.connection &&
      watch.name === (watch.kind === 'queue' ? queue : address)?.name &&
      watch.scope === queue?.scope;
    const own = watched.filter(on);
    return own.length > 0 ? [{ label: 'Watched', hint: own.map(describeCondition).join('; ') }] : [];
  });
  panels.addActions((slot, page) => {
    const target =
      slot.at === 'queue' ? { queue: slot.queue.name } : slot.at === 'address' && { address: slot.address.name };
    return { actions: target ? [page.command({ label: 'Watch…', icon: 'bell', look: 'menu' }, 'watch', target)] : [] };
  });

  const status = vscode.window.createStatusBarItem('queuescope.watches', vscode.StatusBarAlignment.Left);
  status.name = 'Queuescope Watches';
  status.command = 'queuescope.showAlerts';
  status.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  const draw = () => {
    const [before, alerts] = [watched, watches.alerts()];
    watched = watches.list();
    const listed = (all: Watch[]) => all.map(({ id, connection }) => id + connection).join();
    if (listed(before) !== listed(watched)) tree.redraw();
    const [first] = alerts;
    if (!first) return status.hide();
    const words = alerts.length > 1 ? plural(alerts.length, 'alert') : clip(first.text.split('. ')[0] ?? '', 70);
    status.text = `$(bell-dot) ${withoutIcons(words.replace(/\.$/, ''))}`;
    status.tooltip = alerts.map(({ text }) => withoutIcons(text)).join('\n');
    status.show();
  };
  const announce = async (alert: Alert) => {
    const pressed = await warn(
      alert.text,
      ...(alert.watch ? ['Diagnose', 'Stop Watching'] : ['Try Again', 'Open Broker']),
    );
    if (pressed === 'Stop Watching' && alert.watch) await watches.remove(alert.watch.id);
    else if (pressed === 'Try Again')
      await watches.checkNow(alert.connection, { signal: new AbortController().signal, interactive: true });
    else if (pressed) await look(alert);
  };

  draw();
  for (const alert of watches.alerts()) announce(alert).catch(showError);
  return vscode.Disposable.from(
    status,
    watches.onDidChange(draw),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && watches.reread()),
    watches.onDidRaise((alert) => void announce(alert).catch(showError)),
  );
}
