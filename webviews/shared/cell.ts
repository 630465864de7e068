import { html, nothing, type TemplateResult } from 'lit';
import { revealControls } from '../../src/base/text';
import { formatAge, type Zone } from '../../src/base/time';
import { rich, type Badge, type Cell, type Format, type Plain, type Route } from '../../src/model/view/cells';
import { cellText, isTime } from '../../src/model/view/cellText';
import { briefTime } from '../../src/model/view/times';
import { icon } from './controls';
import { go } from './rpc';

/** The zone of every time on the page, which each frame sets. */
export const clock: { zone: Zone } = { zone: 'local' };

export function badge({ label, tone, icon: name, hint }: Badge): TemplateResult {
  return html`<span class="badge ${tone ?? ''}" title=${hint ?? nothing}>${icon(name)}${revealControls(label)}</span>`;
}

export function link(route: Route, content: unknown, tabbable = true): TemplateResult {
  const follow = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
    go(route);
  };
  return html`<a href="#" tabindex=${tabbable ? nothing : -1} @click=${follow}>${content}</a>`;
}

function briefText(value: Plain, format: Format | undefined): string {
  return isTime(format) && typeof value === 'number'
    ? briefTime(value, clock.zone, { inTable: true })
    : cellText(value, format, clock.zone);
}

/** A table has room only to say how long a wait will be. */
function ageOf(value: Plain, format: Format | undefined, lines: boolean): string | undefined {
  if (format !== 'instant' || typeof value !== 'number') return undefined;
  return lines || value > Date.now() + 1000 ? formatAge(value, Date.now(), lines ? 2 : 1) : undefined;
}

/** All that a table's cell shows as text, for filtering and measuring. */
export function shownText(cell: Cell, format: Format | undefined): string {
  const { value, detail, badges = [] } = rich(cell);
  const text = value === null && badges.length > 0 ? '' : briefText(value, format);
  return [text, detail, ageOf(value, format, false), ...badges.map(({ label }) => label)].filter(Boolean).join('   ');
}

export function cellContent(cell: Cell, format: Format | undefined, { tabbable = true, lines = false } = {}) {
  const { value, link: route, tone, hint, badges = [], match, keepEnd, detail } = rich(cell);
  if (value === null && badges.length > 0) return html`${badges.map(badge)}`;
  const whole = cellText(value, format, clock.zone);
  const text = lines ? whole : briefText(value, format);
  const part = (start: number, end?: number) => revealControls(text.slice(start, end), { keepLines: lines });
  const marked = match ? html`${part(0, match[0])}<mark>${part(...match)}</mark>${part(match[1])}` : part(0);
  const content = keepEnd ? html`<bdi dir="ltr">${marked}</bdi>` : marked;
  const age = ageOf(value, format, lines);
  const quiet = value === null || (value === 0 && !tone && !lines);
  const classes = [
    'value',
    format === 'code' && value !== null ? 'code' : '',
    quiet ? 'muted' : (tone ?? ''),
    keepEnd ? 'keep-end' : '',
  ].join(' ');
  const spelt = [whole, detail ?? ageOf(value, format, true)].filter(Boolean).join(' · ');
  const title = hint ?? (!lines && (typeof value === 'string' || text !== whole) ? spelt : nothing);
  const shown = route ? link(route, content, tabbable) : content;
  // prettier-ignore
  return html`<span class=${classes} title=${title}>${
    detail ? html`<span class="lead">${shown}</span> <span class="detail">${revealControls(detail)}</span>` : shown}</span>${
    age ? html`<span class="age muted">${age}</span>` : nothing}${badges.map(badge)}`;
}
