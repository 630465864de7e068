import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { revealControls } from '../../../src/base/text';
import type { Tone } from '../../../src/model/view/cells';
import type { Block, Button, CodeLink } from '../../../src/model/panel/view';
import { actionBar } from '../../shared/actions';
import { icon } from '../../shared/controls';
import '../../shared/form';
import { act } from '../../shared/rpc';
import '../../shared/table/table';
import { branches } from './branches';
import './chart';
import './hex';
import { facts, gauges, stats } from './facts';
import { ranking } from './ranking';
import { listItem, outcome, prose } from './report';

const toneIcons: Record<Tone, string> = {
  error: 'error',
  warning: 'warning',
  info: 'info',
  good: 'pass',
  muted: 'info',
};

function bannerText({ title, text }: Extract<Block, { type: 'banner' }>): TemplateResult {
  const heading = title ? html`<strong>${prose(title)}</strong>` : nothing;
  return html`<span class="banner-text">${heading}${prose(text)}</span>`;
}

function details({ tone, text, lines, actions }: Extract<Block, { type: 'details' }>): TemplateResult {
  return html`<div class="banner banner-${tone} expands">
    <details>
      <summary title=${text}>
        ${icon(toneIcons[tone])}<span>${revealControls(text)}</span>${icon('chevron-down')}
      </summary>
      <ul tabindex="0" aria-label=${text}>
        ${lines.map(
          (line) =>
            html`<li>${line.label ? html`<strong>${prose(line.label)}</strong>` : nothing}${prose(line.text)}</li>`,
        )}
      </ul>
    </details>
    ${actionBar(actions)}
  </div>`;
}

function linkedCode(text: string, links: readonly CodeLink[] = []): unknown[] {
  // The frames of a trace have no spaces to break at.
  const isTrace = text.includes('\n\tat ');
  const plain = (part: string) =>
    isTrace
      ? prose(part)
          .split(/(?<=[a-z][.(])(?=\D)/)
          .map((piece) => html`<wbr />${piece}`)
      : prose(part);
  const parts = links.flatMap(({ start, end, action }, index) => [
    plain(text.slice(links[index - 1]?.end ?? 0, start)),
    // prettier-ignore
    html`<button type="button" class="link" title=${action.label} @click=${() => act(action)}>${prose(text.slice(start, end))}</button>`,
  ]);
  return [...parts, plain(text.slice(links.at(-1)?.end ?? 0))];
}

function subjectLine(subject: Button | string, note?: string): TemplateResult {
  // prettier-ignore
  const name = typeof subject === 'string'
    ? html`<span>${revealControls(subject)}</span>`
    : html`<button type="button" class="link" title=${subject.hint ?? nothing} @click=${() => act(subject)}>${revealControls(subject.label)}</button>`;
  return html`<div class="subject">${name}<span class="muted">${note}</span></div>`;
}

function draw(block: Block): TemplateResult {
  switch (block.type) {
    case 'table':
      return html`<qs-table class=${block.title && !block.fills ? 'titled' : ''} .block=${block}></qs-table>`;
    case 'form':
      return html`<qs-form .block=${block}></qs-form>`;
    case 'facts':
      return facts(block);
    case 'stats':
      return stats(block.stats, block.sum);
    case 'gauges':
      return gauges(block.title, block.gauges);
    case 'branches':
      return branches(block.root);
    case 'note':
      return html`<p class="muted">${prose(block.text)}</p>`;
    case 'banner':
      return html`<div class="banner banner-${block.tone}" role=${block.tone === 'error' ? 'alert' : 'status'}>
        ${icon(toneIcons[block.tone])}${bannerText(block)}${actionBar(block.actions)}
      </div>`;
    case 'details':
      return details(block);
    case 'state':
      return html`<div class="state" role=${block.tone === 'error' ? 'alert' : 'status'}>
        <span class=${block.tone ?? 'muted'}>${icon(block.icon)}</span>
        <h2>${prose(block.title)}</h2>
        ${block.text ? html`<p class="muted">${prose(block.text)}</p>` : nothing} ${actionBar(block.actions)}
      </div>`;
    case 'toolbar':
      return html`<div class="heading toolbar">
        ${block.text ? html`<span class="muted">${prose(block.text)}</span>` : nothing}${actionBar(block.actions)}
      </div>`;
    case 'code':
      return html`<section class="card">
        <div class="heading">
          <h2>${revealControls(block.title)}</h2>
          <span class="muted">${block.subject ? nothing : block.note}</span
          ><span class="spacer"></span>${actionBar(block.actions)}
        </div>
        ${block.subject ? subjectLine(block.subject, block.note) : nothing}
        <pre class="code" tabindex="0" role="region" aria-label=${block.title}>
${block.hex ? html`<qs-hex .dump=${block.text}></qs-hex>` : linkedCode(block.text, block.links)}</pre>
      </section>`;
    case 'list':
      return html`<section>
        ${block.title ? html`<div class="heading"><h2>${block.title}</h2></div>` : nothing}
        <ul class="items">
          ${block.items.map(listItem)}
        </ul>
      </section>`;
    case 'ranking':
      return ranking(block.items);
    case 'chart':
      return html`<section class="card">
        <div class="heading"><h2>${block.title}</h2></div>
        <qs-chart .label=${block.title} .bars=${block.bars}></qs-chart>
      </section>`;
    case 'lines':
      return html`<section class="card"><qs-lines .block=${block}></qs-lines></section>`;
    case 'outcome':
      return outcome(block);
    case 'columns':
      return html`<div class="columns">${blocks(block.blocks)}</div>`;
  }
}

/** Tables and forms keep what the user did in them when other blocks come and go around them. */
export function blocks(list: readonly Block[]): unknown {
  return repeat(list, (block, index) => ('id' in block ? block.id : index), draw);
}
