/** The broker gives some dates only as Java prints them. These put them in the product's one form. */
import { dayMs, isoTime } from '../../base/time';

const months = 'JanFebMarAprMayJunJulAugSepOctNovDec';

/**
 * Reads `Date.toString`: "Sun Mar 01 14:05:09 CET 2026". It gives epoch milliseconds where the zone states its offset.
 * An abbreviation may mean several zones, so such a time stays text, in the broker's zone.
 */
export function javaTime(text: string | null): number | string | null {
  const [, month = '', day, clock, zone = '', year] =
    /^\w{3} (\w{3}) (\d\d) ([\d:]{8}) (\S+) (\d{4})$/.exec(text ?? '') ?? [];
  if (!year) return text;
  const date = `${year}-${String(months.indexOf(month) / 3 + 1).padStart(2, '0')}-${day}`;
  const offset = /^(?:UTC|GMT)([+-]\d\d:\d\d)?$/.exec(zone);
  return offset ? Date.parse(`${date}T${clock}${offset[1] ?? 'Z'}`) : `${date} ${clock} ${zone}`;
}

/**
 * The days of a counter's history, which are in the broker's locale, follow each other and end with its today. That is
 * within a day of ours, unless its clock is wrong, and then they stay as they are.
 */
export function counterDays(labels: readonly string[], now = Date.now()): string[] {
  const dayOf = (time: number) => isoTime(time)?.slice(0, 10) ?? '';
  const partsOf = (text = '') =>
    text
      .match(/\d+/g)
      ?.map((part) => Number(part) % 100)
      .sort()
      .join();
  const last = [now, now - dayMs, now + dayMs].find((time) => partsOf(dayOf(time)) === partsOf(labels.at(-1)));
  return labels.map((label, index) => (last === undefined ? label : dayOf(last - (labels.length - 1 - index) * dayMs)));
}
