/** Marks what is at risk of removal, in the tree and on its own page. */
import * as vscode from 'vscode';
import type { Destination } from '../../../model/capabilities/forecasting';
import { isKind, toQueuescopeError } from '../../../base/errors';
import { destinationKey, type RemovalEstimate } from '../../../model/forecast/removalEstimate';
import type { Address, Queue } from '../../../model/topology';
import { forecastService, type Forecast } from '../forecasts';
import { type Scope, scopeKey } from '../../../engine/reads/scope';
import type { Snapshot } from '../../../engine/reads/snapshots';
import type { Workbench } from '../../../workbench/workbench';
import type { Drawing, ActionProvider } from '../../../workbench/panels/page';
import type { Offered } from '../../../workbench/panels/slots';
import { banner } from '../../../workbench/panels/parts';
import { ruleText, windowSentence } from './words';

/** A subscription that is named within a scope is not a destination, even if a queue shares its name. */
function estimateFor(
  forecast: Forecast | undefined,
  { queue, address }: { queue?: Queue; address?: Address },
): RemovalEstimate | undefined {
  const find = (destination: Destination) => forecast?.byKey.get(destinationKey(destination));
  if (queue) return queue.scope === undefined ? find({ kind: 'queue', name: queue.name }) : undefined;
  return address && (find({ kind: 'topic', name: address.name }) ?? find({ kind: 'address', name: address.name }));
}

/** The snapshot's lists, so that a forecast need not ask for them again. */
function listsOf({ queues, addresses, diverts, readAt }: Snapshot) {
  return addresses.ok && diverts.ok
    ? { queues, addresses: addresses.value, diverts: diverts.value, readAt }
    : undefined;
}

/** A forecast follows each snapshot that the tree draws, so none is made while the tree is hidden. */
export function markTree({ engine, tree, log }: Workbench): vscode.Disposable {
  const { forecasts } = engine.get(forecastService);
  const lifetime = new AbortController();
  const followed = new Map<string, { readAt: number; busy: boolean; marked?: string; failure?: string }>();

  const follow = async (scope: Scope, snapshot: Snapshot) => {
    const state = followed.get(scopeKey(scope)) ?? { readAt: 0, busy: false };
    if (state.busy || state.readAt === snapshot.readAt) return;
    followed.set(scopeKey(scope), Object.assign(state, { readAt: snapshot.readAt, busy: true }));
    const caller = { signal: lifetime.signal, interactive: false };
    try {
      if (await forecasts.isOffered(scope, caller)) await forecasts.read(scope, caller, listsOf(snapshot));
      state.failure = undefined;
    } catch (error) {
      const { problem } = toQueuescopeError(error);
      if (!isKind(error, 'cancelled') && state.failure !== problem)
        log.warn(`Forecasting inactive destinations: ${problem}`);
      state.failure = problem;
    } finally {
      state.busy = false;
    }
  };

  tree.addMarks((subject) => {
    const { scope, snapshot, kind } = subject;
    if (snapshot && (kind === 'broker' || kind === 'node')) void follow(scope, snapshot);
    const estimate = estimateFor(forecasts.peek(scope), subject);
    if (estimate?.verdict !== 'at-risk') return [];
    const hint = `${estimate.reason} ${windowSentence(estimate, Date.now())}`.trim();
    return [{ label: 'At risk of removal', tone: 'warning', icon: 'clock', hint }];
  });
  tree.addContext(({ scope }) => (forecasts.peek(scope) ? ['forecast'] : []));

  const subscription = forecasts.onDidChange((scope) => {
    const state = followed.get(scopeKey(scope));
    const atRisk = forecasts.peek(scope)?.estimates.filter(({ verdict }) => verdict === 'at-risk') ?? [];
    const marked = atRisk.map(destinationKey).sort().join('\n');
    if (!state || state.marked === marked) return;
    state.marked = marked;
    tree.redraw();
  });
  return vscode.Disposable.from(
    subscription,
    engine.registry.onDidChange(() => followed.clear()),
    { dispose: () => lifetime.abort() },
  );
}

/** What was not at risk is looked at again this often, since a forecast covers the whole broker. */
const keptForMs = 15_000;

async function riskBanner(page: Drawing, subject: Parameters<typeof estimateFor>[1]): Promise<Offered['banners']> {
  const { scope, caller } = page;
  const { forecasts } = page.engine.get(forecastService);
  let forecast = forecasts.peek(scope);
  const last = estimateFor(forecast, subject);
  const goodForMs = last && last.verdict !== 'at-risk' && page.cause !== 'refresh' ? keptForMs : page.maxAgeMs;
  if (!forecast || Date.now() - forecast.readAt >= goodForMs) {
    forecast = await forecasts.read(scope, caller, listsOf(await page.snapshot()));
  }
  const estimate = estimateFor(forecast, subject);
  if (estimate?.verdict !== 'at-risk') return [];
  const text = [
    `This ${estimate.kind} is at risk of removal.`,
    estimate.reason,
    windowSentence(estimate, Date.now()),
    `The rule is ${ruleText(estimate)}.`,
  ];
  const actions = [page.action({ label: 'Show Forecast' }, () => page.go({ page: 'inactive' }))];
  return [banner('warning', text.filter(Boolean).join(' '), actions)];
}

export const offerForecast: ActionProvider = async (slot, page) => {
  if (slot.at !== 'broker' && slot.at !== 'queue' && slot.at !== 'address') return { actions: [] };
  try {
    if (!(await page.engine.get(forecastService).forecasts.isOffered(page.scope, page.caller))) return { actions: [] };
    const look = { label: 'Inactive Destinations', icon: 'clock', look: 'menu' } as const;
    if (slot.at === 'broker') return { actions: [page.action(look, () => page.go({ page: 'inactive' }))] };
    const inUse =
      slot.at === 'queue'
        ? slot.queue.consumerCount
        : slot.address.queueCount && !slot.address.routingTypes.includes('multicast');
    return { actions: [], banners: inUse ? [] : await riskBanner(page, slot) };
  } catch (error) {
    // The page is of use without its forecast, and the forecast's own page says what is wrong.
    if (isKind(error, 'cancelled', 'internal')) throw error;
    return { actions: [] };
  }
};
