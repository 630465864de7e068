import type { Outlook } from '../../core/forecast/outlook';
import { formatDuration } from '../../core/time';

/** "Expect it to go within 40 s.", or '' where no time can be given. */
export function windowSentence({ earliest, latest }: Outlook, now: number): string {
  if (earliest === null || latest === null || latest - now < 1000) return '';
  const [from, to] = [earliest - now, formatDuration(latest - now)];
  return `Unless something uses it, it goes ${from < 1000 ? `within ${to}` : `in ${formatDuration(from)} to ${to}`}.`;
}

export function ruleText({ rule }: Outlook): string | null {
  return rule && (rule.line === undefined ? rule.text : `${rule.text}, line ${rule.line}`);
}
