import { html, nothing, type TemplateResult } from 'lit';
import { revealControls } from '../../../src/base/text';
import { rich, type Fact } from '../../../src/model/view/cells';
import type { FactsBlock, Gauge } from '../../../src/model/panel/view';
import { actionBar } from '../../shared/actions';
import { cellContent } from '../../shared/cell';
import { iconButton } from '../../shared/controls';
import { act, send } from '../../shared/rpc';
import { ref } from 'lit/directives/ref.js';

export function facts({ title, facts, empty, actions, rowActions = [] }: FactsBlock): TemplateResult {
  const row = ({ label, cell, format, note }: Fact, index: number) => {
    const copy = () => send({ type: 'copyFact', block: title, index });
    return html`<div class="fact">
      <dt>${revealControls(label)}</dt>
      <dd>
        <span class="fact-value">${cellContent(cell, format, { lines: true })}</span>
        ${note ? html`<span class="muted note">${note}</span>` : nothing}
        <span class="fact-actions">
          ${rich(cell).value === null ? nothing : iconButton({ label: `Copy ${label}`, icon: 'copy' }, copy)}
          ${rowActions.map((action) => iconButton(action, () => act(action, [label])))}
        </span>
      </dd>
    </div>`;
  };
  return html`<section class="card">
    <div class="heading">
      <h2>${title}</h2>
      <span class="spacer"></span>${actionBar(actions)}
    </div>
    ${facts.length > 0 ? html`<dl class="facts">${facts.map(row)}</dl>` : html`<p class="muted">${empty}</p>`}
  </section>`;
}

export function stats(numbers: readonly Fact[], sum = 0): TemplateResult {
  const stat = ({ label, cell, format = 'count', note }: Fact) =>
    html`<div class="stat" title=${note ?? nothing}>
      <div class="figure">${cellContent(cell, format, { lines: true })}</div>
      <div class="muted">${label}</div>
    </div>`;
  const terms = sum > 0 ? numbers.slice(0, sum + 1) : [];
  const sign = (index: number) =>
    index === 0 ? nothing : html`<span class="sign muted">${index === 1 ? '=' : '+'}</span>`;
  return html`<div class="stats">
    ${terms.length > 0 ? html`<div class="sum">${terms.map((term, index) => html`${sign(index)}${stat(term)}`)}</div>` : nothing}
    ${numbers.slice(terms.length).map(stat)}
  </div>`;
}

export function gauges(title: string | undefined, list: readonly Gauge[]): TemplateResult {
  const gauge = ({ label, fraction, text, note, tone }: Gauge) => {
    const percent = Math.round(Math.min(1, fraction ?? 0) * 100);
    const fill = (bar: Element | undefined) =>
      bar instanceof HTMLElement && bar.style.setProperty('width', `${percent}%`);
    return html`<div class="gauge ${tone ?? ''}">
      <div class="gauge-text"><span>${label}</span><span class=${tone ?? ''}>${text}</span></div>
      ${
        fraction === null
          ? nothing
          : html`<div
              class="track"
              role="progressbar"
              aria-label=${label}
              aria-valuenow=${percent}
              aria-valuetext=${text}
            >
              <div class="fill" ${ref(fill)}></div>
            </div>`
      }
      ${note ? html`<small class="muted">${note}</small>` : nothing}
    </div>`;
  };
  return html`<section class=${title ? 'card' : ''}>
    ${title ? html`<div class="heading"><h2>${title}</h2></div>` : nothing} ${list.map(gauge)}
  </section>`;
}
