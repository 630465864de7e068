import { html, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { bytesOfDump, hexDump, hexLineLength } from '../../../src/model/body/hexDump';
import { LightElement } from '../../shared/element';

const choices = [32, 16, 8, 4];

/** A hex dump, with as many bytes on a line as its width holds. */
@customElement('qs-hex')
export class Hex extends LightElement {
  @property() dump = '';
  @state() private perLine = 16;
  private readonly resized = new ResizeObserver(() => {
    const character = this.querySelector('.ruler')?.getBoundingClientRect().width ?? 8;
    this.perLine = choices.find((count) => hexLineLength(count) * character <= this.clientWidth) ?? 4;
  });

  override connectedCallback(): void {
    super.connectedCallback();
    this.resized.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.resized.disconnect();
  }

  protected override render(): TemplateResult {
    const lines = hexDump(bytesOfDump(this.dump), this.perLine).split('\n');
    // prettier-ignore
    return html`<span class="ruler"></span>${lines.map((line) =>
      html`<div><span class="muted">${line.slice(0, 8)}</span>${line.slice(8)}</div>`)}${this.dump.endsWith('…') ? '…' : ''}`;
  }
}
