import { html, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import type { Pager } from '../../../src/model/panel/view';
import { actionBar } from '../actions';
import { act } from '../rpc';

export function pagerBar({ actions, label, sizes }: Pager, tools: unknown): TemplateResult {
  const resize = ({ target }: Event & { target: HTMLSelectElement }) => {
    const size = sizes[target.selectedIndex];
    if (size) act(size);
  };
  return html`<div class="pager">
    ${actionBar(actions)}
    <span role="status">${label}</span>
    <span class="spacer"></span>
    ${tools}
    <select aria-label="Page size" @change=${resize}>
      ${sizes.map((size) => html`<option .selected=${live(!!size.checked)}>${size.label}</option>`)}
    </select>
  </div>`;
}
