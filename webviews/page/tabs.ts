import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { formatCount } from '../../src/base/text';
import type { Tab } from '../../src/model/panel/view';
import { iconButton } from '../shared/controls';
import { openMenuBelow } from '../shared/menu';
import { OverflowLine } from '../shared/overflow';
import { go } from '../shared/rpc';

/** The last tabs give way first, and the current one never does. */
@customElement('qs-tabs')
export class Tabs extends OverflowLine {
  @property({ attribute: false }) tabs: readonly Tab[] = [];

  protected spillOrder(): number[] {
    return this.tabs.flatMap(({ current }, index) => (current ? [] : [index])).reverse();
  }

  protected override render(): TemplateResult {
    const more = this.tabs
      .filter((_, index) => this.spilled.includes(index))
      .map(({ label, count, link }) => ({
        label: count ? `${label} (${formatCount(count)})` : label,
        run: () => go(link),
      }));
    return html`${this.tabs.map(
      ({ label, count, link, current }, index) =>
        html`<button
          type="button"
          data-item
          class="tab ${this.spilled.includes(index) ? 'spilled' : ''}"
          aria-current=${current ? 'page' : nothing}
          @click=${() => go(link)}
        >
          ${label}${count ? html`<span class="count">${formatCount(count)}</span>` : nothing}
        </button>`,
    )}
    ${more.length > 0 ? iconButton({ label: 'More Tabs', icon: 'chevron-down' }, (event) => openMenuBelow(more, event)) : nothing}`;
  }
}
