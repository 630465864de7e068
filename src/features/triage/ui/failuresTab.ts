import { compact } from '../../../base/compact';
import { isKind, settle } from '../../../base/errors';
import { formatCount, plural } from '../../../base/text';
import { formatAge } from '../../../base/time';
import { accessRefusal, allows } from '../../../model/connection/access';
import { whyPartial } from '../../../model/coverage';
import type { Block, Button } from '../../../model/panel/view';
import type { Queue } from '../../../model/topology';
import { copyAsCommand, copyAsCommandLook } from '../../../workbench/commands/copyAsCommand';
import type { ActionLook, ActionProvider, Drawing } from '../../../workbench/panels/page';
import { banner, note } from '../../../workbench/panels/parts';
import { copy } from '../../../workbench/panels/viewData';
import { triageCommand } from '../commands';
import { markdownOf } from '../markdown';
import { type TriageRun, triageService } from '../service';
import type { Triage } from '../triage';
import { cardOf, timeText } from './card';

const redrawMs = 400;
const groupsAtOnce = 20;
/** An application's own dead-letter queue is known to no broker. */
const tellingName = /dlq|dmq|(?<![a-z])(?:dead|errors?|fail(?:ed|ures?)|poison|parked|backout)(?![a-z])|dead.?letter/i;

/** How many groups of each triage are on the page. */
const shownOf = new WeakMap<Triage, number>();
const redraws = new WeakMap<object, NodeJS.Timeout>();

function startButton(page: Drawing, look: ActionLook, queue: string, selector?: string): Button {
  const caller = { signal: new AbortController().signal, interactive: true };
  // The tab shows how it ends.
  return page.action(
    look,
    () => void settle(page.engine.get(triageService).run(page.scope, { queue, selector }, caller)),
  );
}

function invitation(page: Drawing, queue: Queue): Block {
  const { name, waitingCount } = queue;
  if (waitingCount === 0) return { type: 'state', icon: 'pass', title: 'No dead letter is waiting here.' };
  const what =
    waitingCount === null
      ? 'these messages'
      : waitingCount === 1
        ? 'this message'
        : `these ${formatCount(waitingCount)} messages`;
  const refusal = accessRefusal(page.profile, name, 'content', 'Finding causes')?.problem;
  const text = refusal
    ? `${refusal} Without it, they are grouped by origin alone.`
    : 'Triage groups them by exception and line of code, or by what sets them apart from healthy messages. It reads the whole queue, and changes nothing.';
  const start = startButton(page, { label: 'Find the Causes', look: 'primary' }, name);
  return { type: 'state', icon: 'bug', title: `Why did ${what} fail?`, text, actions: [start] };
}

/** The next drawing is asked for only once this one is made, so that a slow broker cannot starve them all. */
function progress(page: Drawing, run: TriageRun): Block {
  clearTimeout(redraws.get(page.route));
  redraws.set(
    page.route,
    setTimeout(() => page.redraw(), redrawMs),
  );
  const { read, total, comparing } = run;
  const reading = total
    ? `Read ${formatCount(read)} of ${plural(total, 'message')}`
    : read > 0
      ? `Read ${plural(read, 'message')}`
      : 'Starting to read';
  return {
    type: 'outcome',
    tone: 'info',
    icon: 'sync',
    title: comparing === undefined ? reading : `Comparing with the healthy messages of ${comparing}`,
    lines: [],
    shares: total && read < total ? [{ count: read, tone: 'info' }, { count: total - read }] : [],
    actions: [page.action({ label: 'Cancel', hint: 'Stop, and show what has been found so far' }, () => run.cancel())],
  };
}

async function results(page: Drawing, queue: Queue, triage: Triage): Promise<Block[]> {
  const { failures, scanned, total, selector, asRead, at, lastLookAt, span } = triage;
  const hasMoved = queue.added !== asRead.added || queue.waitingCount !== asRead.waitingCount;
  const again = hasMoved
    ? { label: 'Queue has changed: read again', icon: 'refresh', urgent: true }
    : { label: 'Read Again', icon: 'refresh', look: 'icon' as const };
  const reread = startButton(page, { ...again, key: 'again' }, queue.name, selector);
  const whole = compact(selector !== undefined && startButton(page, { label: 'Read the Whole Queue' }, queue.name));
  const gaps = triage.gaps.length > 0 ? [banner('warning', whyPartial(triage))] : [];
  if (failures.length === 0) {
    const title =
      gaps.length > 0
        ? 'No message was read.'
        : selector
          ? 'No waiting message matches the selector.'
          : 'No dead letter was waiting here.';
    return [
      ...gaps,
      { type: 'state', icon: gaps.length > 0 ? 'question' : 'pass', title, actions: [reread, ...whole] },
    ];
  }
  const shown = failures.slice(0, shownOf.get(triage) ?? groupsAtOnce);
  const cards = await Promise.all(shown.map((failure) => cardOf(page, queue, triage, failure)));
  const rest = failures.slice(shown.length);
  const noun = selector === undefined ? 'message' : 'matching message';
  const read =
    total !== null && total > scanned ? `${formatCount(scanned)} of ${plural(total, noun)}` : plural(scanned, noun);
  const copies = [
    page.action({ label: 'Copy as Markdown', icon: 'markdown', look: 'icon' }, () =>
      copy(markdownOf(triage, page.profile)),
    ),
    page.action({ ...copyAsCommandLook, look: 'icon' }, () =>
      copyAsCommand(page.engine, triageCommand, page.scope, { queue: queue.name, selector }),
    ),
  ];
  const footnote = compact(
    span && `The timelines run from ${timeText(span[0])} to ${timeText(span[1])}.`,
    lastLookAt !== null &&
      failures.every(({ change }) => !change) &&
      `Nothing is new or growing since the look before, ${formatAge(lastLookAt, Date.now(), 1)}.`,
    cards[0]?.refusal,
  );
  return compact<Block>(
    {
      type: 'toolbar',
      text: `${read} in ${plural(failures.length, 'group')}, read ${Date.now() - at < 60_000 ? 'just now' : formatAge(at, Date.now(), 1)}`,
      actions: [reread, ...whole, ...copies],
    },
    ...gaps,
    { type: 'ranking', items: cards.map(({ card }) => card) },
    rest.length > 0 && {
      type: 'toolbar',
      text: `${plural(rest.length, 'smaller group')} with ${plural(
        rest.reduce((sum, { count }) => sum + count, 0),
        'message',
      )}`,
      actions: [page.action({ label: 'Show More' }, () => void shownOf.set(triage, shown.length + groupsAtOnce))],
    },
    footnote.length > 0 && note(footnote.join(' ')),
  );
}

async function draw(page: Drawing, queue: Queue): Promise<Block[]> {
  const refusal = accessRefusal(page.profile, queue.name, 'browse', 'Triage');
  if (refusal) throw refusal;
  const run = page.engine.get(triageService).latest(page.scope, queue.name);
  if (!run) return [invitation(page, queue)];
  const { outcome } = run;
  if (!outcome) return [progress(page, run)];
  if (outcome.ok) return results(page, queue, outcome.value);
  if (isKind(outcome.error, 'cancelled')) return [invitation(page, queue)];
  const { problem: title, nextStep: text } = outcome.error;
  return [
    {
      type: 'state',
      icon: 'error',
      tone: 'error',
      title,
      text,
      actions: [startButton(page, { label: 'Try Again', look: 'primary' }, queue.name)],
    },
  ];
}

/** Drawing the tab reads no message: only its buttons do. */
export const offerFailures: ActionProvider = async (slot, page) => {
  if (slot.at !== 'queue') return { actions: [] };
  const { queue } = slot;
  const run = page.engine.get(triageService).latest(page.scope, queue.name);
  const holdsAny = queue.waitingCount !== 0 && (queue.keeps !== undefined || tellingName.test(queue.name));
  const isWanted =
    page.route.tab === 'failures' || run !== undefined || (holdsAny && allows(page.profile, queue.name, 'browse'));
  const offer = isWanted ? await page.engine.reads.stats.offer(page.scope, page.caller) : undefined;
  if (!offer?.has.browsing || offer.metadataOnly !== undefined) return { actions: [] };
  const count = run?.outcome?.ok ? run.outcome.value.failures.length : undefined;
  return { actions: [], tabs: [{ id: 'failures', label: 'Failures', count, draw: () => draw(page, queue) }] };
};
