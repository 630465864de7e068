import { invalid } from '../../base/errors';
import { dayMs, parseTime, type Zone } from '../../base/time';

/** Reads what a user typed. Each throws a sentence that can stand under the box. */

/** Thousands may be grouped with commas, as the screens show them. */
export function readNumber(text: string, what: string, { whole = true, least = -Infinity } = {}): number {
  const plain = text.trim().replace(/^-?\d{1,3}(,\d{3})+$/, (grouped) => grouped.replaceAll(',', ''));
  const value = /^-?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
  if (value >= least && (whole ? Number.isSafeInteger(value) : Number.isFinite(value))) return value;
  throw invalid(`${what} must be a ${whole ? 'whole ' : ''}number${least > -Infinity ? ` from ${least} up` : ''}.`);
}

const units: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: dayMs };

/** A date and time, a time of day, or a span such as "15 min". The last two lead ahead of `now` or back from it. */
export function readMoment(text: string, direction: 'ahead' | 'back', zone: Zone, now = Date.now()): number {
  const sign = direction === 'ahead' ? 1 : -1;
  const given = text.trim().toLowerCase();
  const span = /^(\d+(?:\.\d+)?) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)$/.exec(
    given.replace(direction === 'ahead' ? /^in / : / ago$/, ''),
  );
  const clock = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(given);
  let time: number;
  if (span) time = now + sign * Number(span[1]) * (units[span[2]?.[0] ?? ''] ?? NaN);
  else if (clock) {
    const [hours, minutes] = [Number(clock[1]), Number(clock[2])];
    const on = (day: number) => {
      const date = new Date(now);
      if (zone === 'utc') return date.setUTCHours(hours, minutes, 0, 0) + day * dayMs;
      date.setDate(date.getDate() + day);
      return date.setHours(hours, minutes, 0, 0);
    };
    time = (on(0) - now) * sign > 0 ? on(0) : on(sign);
  } else if (/^\d{4}-/.test(given)) time = parseTime(text, zone);
  else throw invalid('Type a span such as 15 min, a time such as 14:30, or 2026-03-01 14:30.');
  if (Number.isNaN(new Date(time).getTime())) throw invalid('That is too far from now.');
  if ((time - now) * sign <= 0) throw invalid(`That time is in the ${direction === 'ahead' ? 'past' : 'future'}.`);
  return time;
}
