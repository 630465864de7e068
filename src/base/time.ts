import { invalid } from './errors';

export const dayMs = 24 * 60 * 60 * 1000;

export type Zone = 'local' | 'utc';

function offsetMinutes(time: number, zone: Zone): number {
  return zone === 'utc' ? 0 : -new Date(time).getTimezoneOffset();
}

/** "UTC" or "UTC+05:30". */
export function zoneLabel(time: number, zone: Zone): string {
  const minutes = offsetMinutes(time, zone);
  if (minutes === 0) return 'UTC';
  const two = (part: number) => String(part).padStart(2, '0');
  return `UTC${minutes < 0 ? '-' : '+'}${two(Math.floor(Math.abs(minutes) / 60))}:${two(Math.abs(minutes) % 60)}`;
}

/** "2026-03-01 14:05:09.120 UTC+01:00". A time beyond the calendar shows as its number. */
export function formatTime(time: number, zone: Zone, { milliseconds = false } = {}): string {
  const shifted = new Date(time + offsetMinutes(time, zone) * 60_000);
  if (Number.isNaN(shifted.getTime())) return `${time} ms`;
  const [day = '', clock = ''] = shifted.toISOString().split('T');
  return `${day} ${clock.slice(0, milliseconds ? 12 : 8)} ${zoneLabel(time, zone)}`;
}

/** ISO 8601 in UTC, or `null` for no time or one beyond the calendar. */
export function isoTime(time: number | null): string | null {
  const date = new Date(time ?? NaN);
  return Number.isNaN(date.getTime()) ? null : date.toISOString();
}

/** The largest units: "3 d 4 h", "5 min", "250 ms". */
export function formatDuration(milliseconds: number, units = 2): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const seconds = Math.floor(milliseconds / 1000);
  const parts = [
    [Math.floor(seconds / 86_400), 'd'],
    [Math.floor(seconds / 3600) % 24, 'h'],
    [Math.floor(seconds / 60) % 60, 'min'],
    [seconds % 60, 's'],
  ] as const;
  const first = parts.findIndex(([amount]) => amount > 0);
  return parts
    .slice(first, first + units)
    .filter(([amount]) => amount > 0)
    .map((part) => part.join(' '))
    .join(' ');
}

/** "5 min ago" or "in 2 h". */
export function formatAge(time: number, now: number, units = 2): string {
  if (Math.abs(now - time) < 1000) return 'just now';
  return time < now ? `${formatDuration(now - time, units)} ago` : `in ${formatDuration(time - now, units)}`;
}

const iso8601 =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))? ?(?:(Z|UTC)|(?:UTC)?([+-]\d\d)(?::?(\d\d))?)?$/i;

/** Reads ISO 8601, and what `formatTime` writes. A time that states no zone is in `assumed`, or else refused. */
export function parseTime(text: string, assumed?: Zone): number {
  const [, day, clock = '00:00', utc, hours, minutes = '00'] = iso8601.exec(text.trim()) ?? [];
  const zone = hours ? `${hours}:${minutes}` : utc || assumed === 'utc' ? 'Z' : '';
  const time = Date.parse(`${day}T${clock}${zone}`);
  // Date.parse turns 30 February into 2 March.
  if (!day || Number.isNaN(time) || isoTime(Date.parse(day))?.slice(0, 10) !== day) {
    throw invalid(`"${text}" is not a date and time.`, 'Write it like 2026-03-01T14:30:00Z.');
  }
  if (!zone && !assumed) {
    throw invalid(
      `"${text}" does not state its time zone.`,
      'End it with Z for UTC, or with an offset such as +01:00.',
    );
  }
  return time;
}
