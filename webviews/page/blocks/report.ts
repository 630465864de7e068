import { html, nothing, type TemplateResult } from 'lit';
import { ref } from 'lit/directives/ref.js';
import { formatCount, revealControls } from '../../../src/base/text';
import type { ListItem, OutcomeBlock } from '../../../src/model/panel/view';
import type { Fact } from '../../../src/model/view/cells';
import { actionBar } from '../../shared/actions';
import { cellContent } from '../../shared/cell';
import { icon } from '../../shared/controls';
import './report.css';

/** The blocks that state something in words: an outcome, a finding, an entry of the audit trail. */

export const prose = (text: string) => revealControls(text, { keepLines: true });

function evidenceList(facts: readonly Fact[]): TemplateResult {
  return html`<dl class="evidence">
    ${facts.map(
      ({ label, cell, format }) =>
        html`<dt class="muted">${revealControls(label)}</dt>
          <dd>${cellContent(cell, format, { lines: true })}</dd>`,
    )}
  </dl>`;
}

export function listItem(item: ListItem): TemplateResult {
  const { icon: name, tone, kind, title, text, point, evidence = [], detail, actions } = item;
  return html`<li>
    <span class="item-icon ${tone ?? ''}" role="img" aria-label=${kind} title=${kind}>${icon(name)}</span>
    <div class="item-body">
      <div class="item-text">
        ${title ? html`<div class="item-title">${prose(title)}</div>` : nothing}
        <div class="item-lead">${prose(text)}</div>
        ${point ? html`<div class="item-point">${prose(point)}</div>` : nothing}
        ${evidence.length > 0 ? evidenceList(evidence) : nothing}
        ${detail ? html`<div class="item-detail muted">${prose(detail)}</div>` : nothing}
      </div>
      ${actionBar(actions)}
    </div>
  </li>`;
}

export function outcome({ tone, icon: name, title, lines, shares = [], actions }: OutcomeBlock): TemplateResult {
  const grow = (count: number) => (part: Element | undefined) =>
    part instanceof HTMLElement && part.style.setProperty('flex-grow', String(count));
  const line = ({ count, tone: own, label, why }: (typeof shares)[number]) =>
    html`<li>
      <span class="share share-${own ?? 'rest'}"></span>
      <span><strong>${formatCount(count)} ${label}</strong> ${why && prose(why)}</span>
    </li>`;
  const labelled = shares.filter(({ label }) => label !== undefined);
  return html`<section class="outcome outcome-${tone}">
    <span class="outcome-icon">${icon(name)}</span>
    <div class="outcome-body">
      <div class="outcome-head">
        <div role="status"><h2>${prose(title)}</h2></div>
        ${actionBar(actions)}
      </div>
      ${
        shares.length > 1
          ? html`<div class="shares" aria-hidden="true">
              ${shares.map((each) => html`<span class="share share-${each.tone ?? 'rest'}" ${ref(grow(each.count))}></span>`)}
            </div>`
          : nothing
      }
      ${
        labelled.length > 0
          ? html`<ul class="share-lines">
              ${labelled.map(line)}
            </ul>`
          : nothing
      }
      ${lines.map((text) => html`<p>${prose(text)}</p>`)}
    </div>
  </section>`;
}
