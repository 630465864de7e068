import { state } from 'lit/decorators.js';
import { LightElement } from './element';

const moreWidth = 24;

/**
 * One line of items, each with `data-item`. Those that do not fit get the class `spilled`, which hides them and leaves
 * them measurable, and belong in the line's menu. The element is as wide as all its items, unless its parent shrinks it.
 */
export abstract class OverflowLine extends LightElement {
  /** By position among the items. */
  @state() protected spilled: number[] = [];
  private readonly resized = new ResizeObserver(() => this.fit());

  /** The positions of the items, in the order in which they give way. */
  protected abstract spillOrder(): number[];

  /** Whether the menu is there even when everything fits. */
  protected hasMenu(): boolean {
    return false;
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.resized.disconnect();
  }

  protected override updated(): void {
    // It reports each element once as it starts to observe, which is before the next paint.
    this.resized.disconnect();
    for (const element of [this, ...this.items]) this.resized.observe(element);
  }

  private get items(): Element[] {
    return [...this.querySelectorAll('[data-item]')];
  }

  private fit(): void {
    const gap = parseFloat(getComputedStyle(this).columnGap);
    const widths = this.items.map((item) => item.getBoundingClientRect().width + gap);
    const all = widths.reduce((sum, width) => sum + width, 0);
    const whole = Math.ceil(all + (this.hasMenu() ? moreWidth : -gap));
    this.style.setProperty('--whole', `${whole}px`);
    const room = this.getBoundingClientRect().width;
    let excess = whole <= room + 0.5 ? 0 : all + moreWidth - room;
    const spilled = this.spillOrder().filter((index) => {
      const spills = excess > 0;
      excess -= widths[index] ?? 0;
      return spills;
    });
    if (spilled.join() !== this.spilled.join()) this.spilled = spilled;
  }
}
