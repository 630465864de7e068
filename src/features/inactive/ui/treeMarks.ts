import * as vscode from 'vscode';
import type { Destination } from '../../../model/capabilities/forecasting';
import { isKind, toQueuescopeError } from '../../../base/errors';
import { destinationKey, type RemovalEstimate } from '../../../model/forecast/removalEstimate';
import type { Address, Queue } from '../../../model/topology';
import type { Forecast } from '../forecasts';
import { type Scope, scopeKey } from '../../../engine/reads/scope';
import type { Snapshot } from '../../../engine/reads/snapshots';
import type { Workbench } from '../../../workbench/workbench';
import { windowSentence } from './words';
import { forecastService } from '../service';

/** A subscription that is named within a scope is not a destination, even if a queue shares its name. */
export function estimateFor(
  forecast: Forecast | undefined,
  { queue, address }: { queue?: Queue; address?: Address },
): RemovalEstimate | undefined {
  const find = (destination: Destination) => forecast?.byKey.get(destinationKey(destination));
  if (queue) return queue.scope === undefined ? find({ kind: 'queue', name: queue.name }) : undefined;
  return address && (find({ kind: 'topic', name: address.name }) ?? find({ kind: 'address', name: address.name }));
}

/** The snapshot's lists, so that a forecast need not ask for them again. */
export function listsOf({ queues, addresses, diverts, readAt }: Snapshot) {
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
