import * as vscode from 'vscode';
import { destinationKey, type RemovalEstimate } from '../../../model/forecast/removalEstimate';
import { formatCount, plural } from '../../../base/text';
import { formatDuration } from '../../../base/time';
import { compact } from '../../../base/compact';
import { addressLink, type Cell, type ColumnOf, gridOf, queueLink } from '../../../model/view/cells';
import type { Block } from '../../../model/panel/view';
import { forecastService, type Departure, type Forecast } from '../forecasts';
import { textOf, type ActionInput, type Page, type PageContext } from '../../../workbench/panels/page';
import { banner, note, tabbed } from '../../../workbench/panels/parts';
import { ruleText, windowText } from './words';

type InactiveState = { idleSeconds: number };

const idleChoices = [0, 60, 600, 3600, 86_400, 7 * 86_400];

const verdicts: Record<RemovalEstimate['verdict'], Cell> = {
  'at-risk': { value: 'At risk', tone: 'warning' },
  unknown: { value: 'Unknown', tone: 'muted' },
  kept: 'Kept',
};

const name: ColumnOf<RemovalEstimate> = {
  label: 'Destination',
  width: 22,
  cell: (each) => (each.kind === 'queue' ? queueLink(each.name, 'overview') : addressLink(each.name)),
};
const kind: ColumnOf<RemovalEstimate> = { label: 'Kind', width: 7, cell: (each) => each.kind };
const verdict: ColumnOf<RemovalEstimate> = { label: 'Verdict', width: 9, cell: (each) => verdicts[each.verdict] };
const rule: ColumnOf<RemovalEstimate> = {
  label: 'Decided by',
  format: 'code',
  width: 19,
  cell: (each) => each.rule && { value: each.rule.text, hint: ruleText(each) ?? undefined },
};

function windowCell(estimate: RemovalEstimate, now: number): Cell {
  if (estimate.earliest === null) return null;
  return windowText(estimate, now) ?? { value: 'overdue', hint: 'It should have gone by now.' };
}

function summaryOf(estimates: RemovalEstimate[]): Block {
  const count = (wanted: RemovalEstimate['verdict']) => estimates.filter((each) => each.verdict === wanted).length;
  const [atRisk, unknown] = [count('at-risk'), count('unknown')];
  const doubt = unknown > 0 ? ` For ${formatCount(unknown)} it cannot be told.` : '';
  if (atRisk === 0) return banner(doubt ? 'info' : 'good', `No destination is known to be at risk.${doubt}`);
  const text = `The broker is about to remove ${formatCount(atRisk)} of ${plural(estimates.length, 'destination')}, unless something uses ${atRisk === 1 ? 'it' : 'them'}.${doubt}`;
  return banner('warning', text);
}

function forecastTab(page: PageContext<InactiveState>, forecast: Forecast): Block[] {
  const { estimates, departures, basis, noRules, byKey, readAt } = forecast;
  const columns: ColumnOf<RemovalEstimate>[] = [
    name,
    kind,
    verdict,
    { label: 'Goes', hint: 'If nothing uses it until then', width: 14, cell: (each) => windowCell(each, readAt) },
    rule,
    { label: 'Why', width: 50, cell: ({ reason }) => ({ value: reason, hint: reason }) },
  ];
  const gone: ColumnOf<Departure>[] = [
    { ...name, cell: (each) => each.name },
    kind,
    { label: 'Last seen', format: 'time', cell: (each) => each.lastSeenAt },
    { label: 'Found missing', format: 'time', cell: (each) => each.missedAt },
    rule,
  ];
  const anyFile = estimates.find((each) => each.rule?.file)?.rule?.file;
  const showRule = async ({ rows: [key = ''] }: ActionInput) => {
    const { file = anyFile, line = 1 } = byKey.get(key)?.rule ?? {};
    const selection = new vscode.Range(line - 1, 0, line - 1, 0);
    if (file) await vscode.window.showTextDocument(vscode.Uri.file(file), { selection });
  };
  const summary =
    noRules && estimates.length > 0
      ? [banner('info', `Nothing can be forecast. ${noRules}`)]
      : [summaryOf(estimates), ...basis.map(note)];
  return compact<Block>(
    ...summary,
    {
      type: 'table',
      id: 'Forecast',
      empty: 'This broker has no destination.',
      ...gridOf(columns, estimates, destinationKey),
      rowActions: anyFile
        ? [page.action({ label: 'Show Policy Entry', icon: 'go-to-file', look: 'icon' }, showRule)]
        : [],
    },
    departures.length > 0 && {
      type: 'table',
      id: 'Removed',
      title: 'Gone, probably removed as inactive',
      empty: '',
      ...gridOf(gone, departures, destinationKey),
    },
  );
}

async function cleanUpTab(page: PageContext<InactiveState>, { estimates, byKey, readAt }: Forecast): Promise<Block[]> {
  const { state, scope } = page;
  const { idleSeconds } = state;
  const seenMs = ({ idleSince }: RemovalEstimate) => (idleSince === null ? -1 : readAt - idleSince);
  const idle = estimates
    .filter((each) => seenMs(each) >= idleSeconds * 1000)
    .sort((a, b) => seenMs(b) - seenMs(a) || a.name.localeCompare(b.name));
  const younger = estimates.filter((each) => each.idleSince !== null).length - idle.length;
  const availability = await page.engine.writes.pipeline.availability('cleanUpInactive', scope, undefined);
  const refusal = availability.state === 'refused' ? availability.reason : undefined;
  const remove = page.command(
    { label: 'Delete…', icon: 'trash', destructive: true, disabled: refusal },
    'cleanUpInactive',
    ({ rows }) => ({
      idleSeconds,
      destinations: rows.flatMap((key) => byKey.get(key) ?? []).map((each) => ({ name: each.name, kind: each.kind })),
    }),
  );
  const columns: ColumnOf<RemovalEstimate>[] = [
    name,
    kind,
    { label: 'Seen unused for', format: 'duration', cell: seenMs },
    { label: 'Since', format: 'time', cell: (each) => each.idleSince },
    { ...verdict, label: 'By the broker' },
  ];
  const options = idleChoices.map((seconds) => ({
    value: String(seconds),
    label: seconds === 0 ? 'Empty and unused now' : `Empty and unused for at least ${formatDuration(seconds * 1000)}`,
  }));
  const show = ({ values }: ActionInput) => (state.idleSeconds = Number(textOf(values, 'idleSeconds')) || 0);
  return [
    {
      type: 'form',
      id: 'Idle time',
      inline: true,
      fields: [{ id: 'idleSeconds', label: 'Unused for', kind: 'select', value: String(idleSeconds), options }],
      actions: [page.action({ label: 'Show' }, show)],
    },
    note(
      `The broker does not tell when a destination was last used, so the time counts from when Queuescope first saw it empty, with no client and no traffic. ${refusal ?? 'Tick those to delete.'}`,
    ),
    {
      type: 'table',
      id: 'Inactive destinations',
      empty:
        younger > 0
          ? `None has been seen unused for that long. ${plural(younger, 'destination is', 'destinations are')} unused now.`
          : 'Every destination is in use.',
      ...gridOf(columns, idle, destinationKey),
      selectionActions: [remove],
    },
  ];
}

export const inactivePage: Page<InactiveState> = {
  id: 'inactive',
  heading: () => ({ kind: 'Forecast', title: 'Inactive destinations' }),
  polls: () => true,
  initialState: () => ({ idleSeconds: 600 }),

  async render(page) {
    const forecast = await page.engine.get(forecastService).forecasts.read(page.scope, page.caller);
    const atRisk = forecast.estimates.filter((each) => each.verdict === 'at-risk').length;
    const draw = () => Promise.resolve(forecastTab(page, forecast));
    const content = await tabbed(page, [
      { id: 'forecast', label: 'Forecast', count: atRisk || undefined, draw },
      { id: 'clean-up', label: 'Clean Up', draw: () => cleanUpTab(page, forecast) },
    ]);
    return { kind: 'Forecast', title: 'Inactive destinations', ...content };
  },
};
