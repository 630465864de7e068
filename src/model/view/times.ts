import { formatTime, type Zone, zoneLabel } from '../../base/time';

/** Where room is short, a time goes without what the present says too: today's date, and in a table the zone. */
export function briefTime(time: number, zone: Zone, { inTable = false, now = Date.now() } = {}): string {
  const [text, today] = [formatTime(time, zone), formatTime(now, zone).slice(0, 11)];
  const brief = text.startsWith(today) ? text.slice(today.length) : text;
  const usual = ` ${zoneLabel(now, zone)}`;
  return inTable && brief.endsWith(usual) ? brief.slice(0, -usual.length) : brief;
}
