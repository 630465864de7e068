import { placeOf } from '../../model/connection/writePolicy';
import { allows } from '../../model/connection/access';
import { leadOf } from '../../model/message/lead';
import { tryTo } from '../../base/errors';
import { clip, formatCount, revealControls } from '../../base/text';
import { formatDuration, formatTime } from '../../base/time';
import { listedIn } from '../jobs/heldJob';
import { Redactor } from '../reads/shown';
import type { Plan } from './action';
import type { Confirmation } from '../host';
import type { Write } from './execution';

const mostReasons = 5;
const mostNamed = 5;
/** One line of the editor's dialog. */
const longestName = 54;

/** A plan's notes, less those whose condition did not hold. */
export function sentences(...each: (string | false | 0 | null | undefined)[]): string[] {
  return each.filter((sentence): sentence is string => !!sentence);
}

export function confirmationOf(write: Write, at: number | null, warning: string | null): Confirmation {
  const { action, args, plan, justification } = write;
  const { session, other } = write.context;
  const rate = args.ratePerSecond;
  const count = typeof plan.items === 'number' ? plan.items : plan.items?.filter(({ skip }) => !skip).length;
  const paragraphs = [
    warning,
    namesOf(write),
    ...plan.notes,
    skipsOf(plan),
    rate !== undefined &&
      count !== undefined &&
      `At ${formatCount(rate)} a second, this takes about ${formatDuration((count / rate) * 1000)}.`,
    at !== null &&
      `It runs at ${formatTime(at, write.context.settings.zone)}, and only if the editor is open then, or a worker runs.`,
    sentences(
      justification.reason && `Reason: ${clip(justification.reason, 200)}`,
      justification.changeReference && `Change reference: ${clip(justification.changeReference, 200)}`,
    ).join('\n'),
  ];
  const node = session.node === null ? '' : `, node ${session.node}`;
  const buttons = [plan.button ?? action.words.label, ...(plan.otherwise ? [plan.otherwise.button] : [])];
  return {
    message: other ? `${plan.title}?` : `${plan.title} on ${placeOf(session.profile)}${node}?`,
    detail: paragraphs.filter(Boolean).join('\n\n'),
    buttons: buttons.map((button) => (at === null ? button : `Schedule ${button}`)),
    ofWrite: true,
  };
}

/**
 * A few picked messages, as their list showed them. These are content, so they are made here and are no part of the
 * plan, from which the journal and the audit trail are written.
 */
function namesOf({ action, args, plan, context: { session, refs } }: Write): string {
  const { profile } = session;
  const { queue } = action.about(args);
  const live = listedIn(plan.items).filter(({ skip }) => !skip);
  if (queue === null || live.length > mostNamed || !allows(profile, queue, 'browse')) return '';
  const redactor = new Redactor(profile, queue);
  // Only a picked message has a ref that resolves, and a masking rule may fail.
  const names = live.map(({ ref = '' }) =>
    tryTo(() => {
      const { title, text, readable } = leadOf(redactor.row(refs.resolve(ref, profile.id, queue).row, ref));
      const addsToTitle = readable && !title.includes(text.slice(0, 20));
      return `• ${revealControls(clip(addsToTitle ? `${title} · ${text}` : title, longestName))}`;
    }),
  );
  return names.includes(undefined) ? '' : names.join('\n');
}

function skipsOf({ items }: Plan): string {
  const counts = new Map<string, number>();
  for (const { skip } of listedIn(items)) if (skip) counts.set(skip, (counts.get(skip) ?? 0) + 1);
  const reasons = [...counts].sort((a, b) => b[1] - a[1]);
  const others = reasons.slice(mostReasons).reduce((sum, [, count]) => sum + count, 0);
  return [
    ...reasons.slice(0, mostReasons).map(([reason, count]) => `${formatCount(count)} will be skipped: ${reason}.`),
    ...(others > 0 ? [`${formatCount(others)} more will be skipped for other reasons.`] : []),
  ].join('\n');
}
