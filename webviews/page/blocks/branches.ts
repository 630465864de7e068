import { html, nothing, type TemplateResult } from 'lit';
import { revealControls } from '../../../src/base/text';
import type { Branch } from '../../../src/model/panel/view';
import { badge, link } from '../../shared/cell';
import { icon } from '../../shared/controls';

function branch({
  icon: name,
  kind,
  label,
  link: route,
  code,
  countsText,
  badges,
  verdict,
  children,
}: Branch): TemplateResult {
  const text = revealControls(label);
  return html`<li>
    <div class="branch ${verdict ? `verdict-${verdict.tone}` : ''}">
      <div class="branch-head">
        ${icon(name)}<span class="muted">${kind}</span><strong>${route ? link(route, text) : text}</strong>
        ${badges?.map(badge)} ${countsText ? html`<span class="muted">${countsText}</span>` : nothing}
      </div>
      ${code ? html`<div class="branch-line">${icon('filter')}<code>${revealControls(code)}</code></div>` : nothing}
      ${verdict ? html`<div class="branch-line">${badge(verdict)}<span>${revealControls(verdict.why)}</span></div>` : nothing}
    </div>
    ${
      children.length > 0
        ? html`<ul>
            ${children.map(branch)}
          </ul>`
        : nothing
    }
  </li>`;
}

export function branches(root: Branch): TemplateResult {
  return html`<ul class="branches">
    ${branch(root)}
  </ul>`;
}
