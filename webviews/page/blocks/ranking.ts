import { html, nothing, svg, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { formatCount, revealControls } from '../../../src/base/text';
import type { RankedItem } from '../../../src/model/panel/view';
import { actionBar } from '../../shared/actions';
import { badge, cellContent, link } from '../../shared/cell';
import { icon } from '../../shared/controls';
import { act } from '../../shared/rpc';
import './ranking.css';

const [barWidth, height] = [5, 26];

/** Each has its own scale, and the least count still shows. */
function timeline({ bars, label }: NonNullable<RankedItem['timeline']>): TemplateResult {
  const most = Math.max(1, ...bars);
  const bar = (count: number, at: number) => {
    const own = count === 0 ? 1 : Math.max(3, Math.round((count / most) * height));
    return svg`<rect class=${count === 0 ? 'none' : ''} x=${at * barWidth} y=${height - own} width=${barWidth - 1} height=${own}></rect>`;
  };
  return html`<div class="ranked-timeline" role="img" aria-label=${label} title=${label}>
    <svg width=${bars.length * barWidth} height=${height}>${bars.map(bar)}</svg>
  </div>`;
}

function ranked(item: RankedItem): TemplateResult {
  const { count, share, title, badges = [], text, place, facts, actions } = item;
  const name = html`<span class=${item.isCode ? 'ranked-code' : ''}>${revealControls(title)}</span>`;
  // prettier-ignore
  const where = typeof place === 'object'
    ? html`<button type="button" class="ranked-place" title=${place.hint ?? nothing} @click=${() => act(place)}>${icon('go-to-file')}<span>${revealControls(place.label)}</span></button>`
    : place && html`<span class="muted">${revealControls(place)}</span>`;
  return html`<li>
    <div class="ranked-count"><strong>${formatCount(count)}</strong><span class="muted">${share}</span></div>
    <div class="ranked-body">
      <div class="ranked-head">
        <div class="ranked-words">
          <div class="ranked-title">
            <h2>${item.link ? link(item.link, name) : name}</h2>
            ${badges.map(badge)}
          </div>
          ${text ? html`<p class="ranked-text" title=${text}>${revealControls(text)}</p>` : nothing}
        </div>
        ${item.timeline ? timeline(item.timeline) : nothing}
      </div>
      <div class="ranked-foot">
        <div class="ranked-facts">
          ${where || nothing}
          ${facts.map(({ label, cell }) => html`<span><span class="muted">${label}</span> ${cellContent(cell, undefined)}</span>`)}
        </div>
        ${actionBar(actions)}
      </div>
    </div>
  </li>`;
}

export function ranking(items: readonly RankedItem[]): TemplateResult {
  return html`<ul class="items ranking">
    ${repeat(items, ({ key }) => key, ranked)}
  </ul>`;
}
