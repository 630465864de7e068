import * as vscode from 'vscode';
import { compact } from '../../../base/compact';
import { notFound } from '../../../base/errors';
import { formatCount, listOf } from '../../../base/text';
import { formatAge, formatTime } from '../../../base/time';
import { accessRefusal } from '../../../model/connection/access';
import { whyPartial } from '../../../model/coverage';
import type { Button, RankedItem } from '../../../model/panel/view';
import type { Queue } from '../../../model/topology';
import { type Badge, type Fact, queueLink } from '../../../model/view/cells';
import { publicScope } from '../../../engine/reads/scope';
import type { Drawing } from '../../../workbench/panels/page';
import { withCancellableProgress } from '../../../workbench/prompts/progress';
import { setting } from '../../../workbench/settings';
import { goToLine } from '../../browse/ui';
import { deathText, evidenceOf, type Failure, titleOf } from '../failures';
import type { Triage } from '../triage';

export const timeText = (time: number) => formatTime(time, setting('timeZone'));

function shareOf(count: number, all: number): string {
  const percent = (count / all) * 100;
  return percent < 1 ? '<1%' : percent > 99 && count < all ? '>99%' : `${Math.round(percent)}%`;
}

function badgesOf({ change }: Failure, { lastLookAt }: Triage): Badge[] {
  if (!change || lastLookAt === null) return [];
  const look = `the last look, at ${timeText(lastLookAt)}`;
  const more = formatCount(change.grownBy);
  return change.trend === 'new'
    ? [{ label: 'New', tone: 'error', hint: `It was not here at ${look}.` }]
    : [{ label: `Growing: +${more}`, tone: 'warning', hint: `${more} more than at ${look}.` }];
}

function originFacts({ origins, originProperty }: Failure): Fact[] {
  const [only, other] = origins;
  if (!only) return [];
  if (!other) return [{ label: 'From', cell: queueLink(only.name) }];
  const shares = origins.slice(0, 20).map(({ name, count }) => `${formatCount(count)} from ${name}`);
  const hint = compact(...shares, originProperty && `As the property ${originProperty} says.`).join('\n');
  return [
    {
      label: 'From',
      cell: {
        value: listOf(
          origins.map(({ name }) => name),
          2,
        ),
        hint,
      },
    },
  ];
}

function timeFacts({ timeIs, first, last }: Failure): Fact[] {
  if (first === null || last === null) return [];
  const [from, to] = [first, last].map((time) => formatAge(time, Date.now(), 1));
  const caveat = timeIs === 'sent' && 'These are the times of sending: the broker does not record when they failed.';
  const hint = compact(`First: ${timeText(first)}`, `Last: ${timeText(last)}`, caveat).join('\n');
  const value = from === to ? (from ?? '') : `${from?.replace(/ ago$/, '')} to ${to}`;
  return [{ label: timeIs === 'sent' ? 'Sent' : 'Failed', cell: { value, hint } }];
}

function placeOf(page: Drawing, { id, location, frame }: Failure): RankedItem['place'] {
  if (!location) return frame ?? undefined;
  const { file, line, column, paths } = location;
  const path = file.split('/');
  const look = { label: `${path.at(-1)}:${line}`, key: `line of ${id}`, hint: compact(frame, file).join('\n') };
  return page.action(look, () => goToLine({ files: paths.map((each) => vscode.Uri.file(each)), line, column, path }));
}

/** Each of these works on the oldest message that still waits. */
function sampleButtons(page: Drawing, queue: string, { id }: Failure): Button[] {
  const withSample = (use: (ref: string) => unknown) => async () => {
    const found = await withCancellableProgress('Finding a message', (signal) =>
      page.engine.reads.messages.ofFailure(
        page.scope,
        queue,
        id,
        { offset: 0, limit: 1 },
        { signal, interactive: true },
      ),
    );
    const [row] = found.rows;
    if (!row)
      throw notFound(
        `No message of this failure was found waiting on ${queue}.`,
        whyPartial(found) || 'Triage the queue again.',
      );
    await use(row.ref);
  };
  const { connection: connectionId, ...within } = publicScope(page.scope);
  const disabled = accessRefusal(page.profile, queue, 'payload', 'Opening a message')?.problem;
  const button = (label: string, icon: string, use: (ref: string) => unknown) =>
    page.action({ label, icon, key: `${label} ${id}`, look: 'menu', disabled }, withSample(use));
  return [
    button('Open a Sample', 'mail', (ref) => page.go({ page: 'message', queue, ref })),
    button('Save a Sample as Fixture', 'beaker', (ref) =>
      vscode.commands.executeCommand('queuescope.saveAsFixture', { connectionId, ...within, queue, ref }),
    ),
  ];
}

/** One group, with its actions. `refusal` says why there are no writes among them. */
export async function cardOf(
  page: Drawing,
  queue: Queue,
  triage: Triage,
  failure: Failure,
): Promise<{ card: RankedItem; refusal?: string }> {
  const { id, count, exception, message, marker, hasOrigin, originProperty, timeline, timeIs } = failure;
  const { actions, refusal } = await page.offers({
    at: 'failure',
    queue,
    failure: id,
    count,
    hasOrigin,
    originProperty,
  });
  const { span } = triage;
  const death = marker && failure.how && `${deathText(failure)}.`;
  const card: RankedItem = {
    key: id,
    count,
    share: shareOf(count, triage.scanned),
    title: titleOf(failure),
    isCode: marker !== null,
    link: { page: 'failure', queue: queue.name, failure: id },
    badges: badgesOf(failure, triage),
    text: exception ? (message ?? '') : compact(evidenceOf(failure), death).join(' '),
    place: placeOf(page, failure),
    facts: [...originFacts(failure), ...timeFacts(failure)],
    ...(span &&
      failure.first !== null && {
        timeline: {
          bars: timeline,
          label: `When they ${timeIs === 'sent' ? 'were sent' : 'failed'}, from ${timeText(span[0])} to ${timeText(span[1])}`,
        },
      }),
    actions: [...sampleButtons(page, queue.name, failure), ...actions],
  };
  return { card, refusal };
}
