import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { formatCount } from '../../../src/base/text';
import { formatDuration } from '../../../src/base/time';
import type { LinesBlock } from '../../../src/model/panel/view';
import { cellText } from '../../../src/model/view/cellText';
import { LightElement } from '../../shared/element';
import './chart.css';

const whole = [1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** (power - 1)));
const fromZero: uPlot.Scale = { range: (_, __, most) => [0, Math.max(1, most) * 1.1] };

const faint = (colour: string) => `color-mix(in srgb, ${colour} 14%, transparent)`;

interface Look {
  colour: (name: string) => string;
  /** Without a grid, and `ruled` with one. */
  axis: uPlot.Axis;
  ruled: uPlot.Axis;
}

/** A canvas follows neither its box nor the theme by itself. */
abstract class Plot extends LightElement {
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

  protected override updated(): void {
    this.draw();
  }

  protected abstract content(look: Look): [Omit<uPlot.Options, 'width'>, uPlot.AlignedData];

  private draw(): void {
    const target = this.querySelector<HTMLElement>('.plot');
    if (!target) return;
    const style = getComputedStyle(document.body);
    const colour = (name: string) => style.getPropertyValue(`--vscode-${name}`);
    const font = `11px ${style.fontFamily}`;
    const axis = { stroke: colour('foreground'), font, ticks: { show: false }, grid: { show: false } };
    const ruled = { ...axis, grid: { stroke: faint(colour('foreground')), width: 1 }, incrs: whole };
    const [options, data] = this.content({ colour, axis, ruled });
    this.plot?.destroy();
    const plain = { width: this.clientWidth, legend: { show: false }, cursor: { show: false } };
    this.plot = new uPlot({ ...plain, ...options }, data, target);
  }
}

/** With fewer bars than this, the chart keeps room for the rest, so that one bar does not fill it. */
const leastSlots = 12;

@customElement('qs-chart')
export class Chart extends Plot {
  @property() label = '';
  @property({ attribute: false }) bars: { label: string; value: number | null }[] = [];

  protected override render(): TemplateResult {
    return html`<div class="plot" role="img" aria-label=${this.label}></div>`;
  }

  protected content({ colour, axis, ruled }: Look): ReturnType<Plot['content']> {
    const { bars } = this;
    const paths = uPlot.paths.bars?.({ size: [0.7, 48] });
    return [
      {
        height: 260,
        scales: { x: { time: false, range: [-0.6, Math.max(bars.length, leastSlots) - 0.4] }, y: fromZero },
        axes: [
          { ...axis, space: 110, incrs: whole, values: (_, at) => at.map((i) => bars[i]?.label ?? '') },
          { ...ruled, size: 70, values: (_, at) => at.map(formatCount) },
        ],
        series: [{}, { fill: colour('charts-blue'), points: { show: false }, paths }],
      },
      [bars.map((_, index) => index), bars.map(({ value }) => value)],
    ];
  }
}

/** A chart of few readings keeps room for this many seconds, so that its line grows from the right. */
const leastSeconds = 60;
const clockSteps = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];

@customElement('qs-lines')
export class Lines extends Plot {
  @property({ attribute: false }) block!: LinesBlock;

  protected override render(): TemplateResult {
    const { title, note, tone, series, format } = this.block;
    const latest = ({ label, values }: LinesBlock['series'][number]) =>
      `${label} ${cellText(values.at(-1) ?? null, format, 'utc')}`;
    const legend = series.map((each) => html`<span class="lines-key">${latest(each)}</span>`);
    return html`<div class="lines-head">
        <h2>${title}</h2>
        ${note ? html`<span class=${tone ?? ''}>${note}</span>` : nothing}
        ${series.length > 1 ? html`<span class="lines-legend">${legend}</span>` : nothing}
      </div>
      <div class="plot" role="img" aria-label="${title} over time. Now: ${series.map(latest).join(', ')}"></div>`;
  }

  protected content({ colour, axis, ruled }: Look): ReturnType<Plot['content']> {
    const { times, series, format } = this.block;
    const seconds = times.map((time) => (time - (times.at(-1) ?? 0)) / 1000);
    const most = Math.max(1, ...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
    const ago = (at: number) => (at === 0 ? 'now' : `−${formatDuration(-at * 1000)}`);
    // A rate holds for the whole stretch before its reading.
    const paths = format === 'rate' ? uPlot.paths.stepped?.({ align: -1 }) : undefined;
    const line = (index: number): uPlot.Series => {
      const stroke = colour(index === 0 ? 'charts-blue' : 'charts-purple');
      const fill = series.length === 1 ? faint(stroke) : undefined;
      const points = { show: times.length === 1, fill: stroke };
      return { stroke, fill, width: 2, dash: index === 0 ? undefined : [5, 4], points, ...(paths && { paths }) };
    };
    return [
      {
        height: 104,
        padding: [8, 14, 0, 0],
        scales: { x: { time: false, range: [Math.min(-leastSeconds, seconds[0] ?? 0), 0] }, y: fromZero },
        axes: [
          { ...axis, size: 24, gap: 7, space: 80, incrs: clockSteps, values: (_, at) => at.map(ago) },
          {
            ...ruled,
            size: 22 + 7 * Math.max(3, formatCount(Math.ceil(most * 1.1)).length),
            space: 24,
            values: (_, at) => at.map(formatCount),
          },
        ],
        series: [{}, ...series.map((_, index) => line(index))],
      },
      [seconds, ...series.map(({ values }) => values)],
    ];
  }
}
