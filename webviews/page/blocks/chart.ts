import { html, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { formatCount } from '../../../src/base/text';
import { LightElement } from '../../shared/element';

const height = 260;
/** With fewer bars than this, the chart keeps room for the rest, so that one bar does not fill it. */
const leastSlots = 12;

@customElement('qs-chart')
export class Chart extends LightElement {
  @property() label = '';
  @property({ attribute: false }) bars: { label: string; value: number | null }[] = [];
  private plot: uPlot | undefined;
  private readonly resized = new ResizeObserver(() => this.draw());
  private readonly themed = new MutationObserver(() => this.draw());

  override connectedCallback(): void {
    super.connectedCallback();
    this.resized.observe(this);
    this.themed.observe(document.body, { attributes: true });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.resized.disconnect();
    this.themed.disconnect();
    this.plot?.destroy();
  }

  protected override render(): TemplateResult {
    return html`<div class="plot" role="img" aria-label=${this.label}></div>`;
  }

  protected override updated(): void {
    this.draw();
  }

  private draw(): void {
    const target = this.querySelector<HTMLElement>('.plot');
    if (!target) return;
    const { bars } = this;
    const style = getComputedStyle(document.body);
    const colour = (name: string) => style.getPropertyValue(`--vscode-${name}`);
    const axis = { stroke: colour('foreground'), font: `12px ${style.fontFamily}`, ticks: { show: false } };
    const whole = [1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** (power - 1)));
    const options: uPlot.Options = {
      width: this.clientWidth,
      height,
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: [-0.6, Math.max(bars.length, leastSlots) - 0.4] },
        y: { range: (_, __, most) => [0, Math.max(1, most) * 1.1] },
      },
      axes: [
        {
          ...axis,
          grid: { show: false },
          space: 110,
          incrs: whole,
          values: (_, at) => at.map((i) => bars[i]?.label ?? ''),
        },
        {
          ...axis,
          grid: { stroke: colour('panel-border'), width: 1 },
          size: 70,
          incrs: whole,
          values: (_, at) => at.map(formatCount),
        },
      ],
      series: [
        {},
        { fill: colour('charts-blue'), points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.7, 48] }) },
      ],
    };
    this.plot?.destroy();
    this.plot = new uPlot(options, [bars.map((_, index) => index), bars.map(({ value }) => value)], target);
  }
}
