import { virtualize, virtualizerRef, type VirtualizerHostElement } from '@lit-labs/virtualizer/virtualize.js';
import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { repeat } from 'lit/directives/repeat.js';
import { formatCount, plural } from '../../src/base/text';
import type { Column } from '../../src/model/view/cells';
import { isNumeric } from '../../src/model/view/cellText';
import type { Button, Pager, TableBlock, TableRow } from '../../src/model/panel/view';
import { actionBar, menuItems } from './actions';
import { cellContent } from './cell';
import { icon, iconButton, textField } from './controls';
import { LightElement } from './element';
import { openMenu } from './menu';
import { act, go, send } from './rpc';
import { arrange, columnWidths, type Sort } from './tableRows';

const virtualiseAbove = 200;
const filterAbove = 5;

/** The one table. Arrow keys move through its rows, Enter opens one and Space ticks it. */
@customElement('qs-table')
export class Table extends LightElement {
  @property({ attribute: false }) block!: TableBlock;
  @state() private filter = '';
  @state() private sort: Sort | undefined;
  @state() private ticked = new Set<string>();
  @state() private current: string | undefined;
  private rows: TableRow[] = [];

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has('block')) {
      const keys = new Set(this.block.rows.map(({ key }) => key));
      this.ticked = new Set([...this.ticked].filter((key) => keys.has(key)));
      this.measure();
    }
    if (['block', 'filter', 'sort'].some((name) => changed.has(name))) {
      this.rows = arrange(this.block, this.filter, this.sort);
      if (!this.rows.some(({ key }) => key === this.current)) this.current = undefined;
    }
  }

  protected override render(): TemplateResult {
    const { id, rows, empty, pager } = this.block;
    if (rows.length === 0)
      return html`${this.heading()}
        <p class="empty">${empty}</p>
        ${this.paging(pager)}`;
    const keyFunction = (row: TableRow) => row.key;
    const renderItem = (row: TableRow, index: number) => this.row(row, index);
    return html`${this.heading()}
      <div class="grid" role="grid" aria-label=${id} aria-rowcount=${this.rows.length + 1} @keydown=${this.onKey}>
        <div class="row head" role="row" aria-rowindex="1">${this.head()}</div>
        <div class="rows" role="rowgroup">
          ${
            this.rows.length > virtualiseAbove
              ? virtualize({ items: this.rows, keyFunction, renderItem })
              : repeat(this.rows, keyFunction, renderItem)
          }
        </div>
      </div>
      ${this.rows.length === 0 ? html`<p class="empty">No row matches the filter.</p>` : nothing} ${this.paging(pager)}`;
  }

  private get inline(): Button[] {
    return this.block.rowActions?.filter((action) => action.look === 'icon') ?? [];
  }

  private offeredOn(key: string, actions: Button[] = []): Button[] {
    return actions.filter(({ only }) => only?.includes(key) ?? true);
  }

  private get tickable(): boolean {
    return !!this.block.selectionActions?.length;
  }

  /** A heading that would hold nothing but the export button gives it to the pager. */
  private get exportsFromPager(): boolean {
    const { title, fixed, actions, pager } = this.block;
    return !title && !!fixed && !actions?.length && !this.tickable && !!pager;
  }

  private exportButton(): TemplateResult | typeof nothing {
    const exportRows = () => send({ type: 'exportTable', table: this.block.id, rows: this.rows.map(({ key }) => key) });
    return this.block.rows.length > 0
      ? iconButton({ label: 'Export as CSV', icon: 'desktop-download' }, exportRows)
      : nothing;
  }

  private measure(): void {
    const widths = columnWidths(this.block);
    const before = this.tickable ? [30] : [];
    const after = this.block.rowActions?.length ? [(this.inline.length + 1) * 24 + 8] : [];
    const tracks = widths.map(
      ({ least, wanted }) => `minmax(${least}px, ${wanted === least ? `${wanted}px` : `${Math.min(wanted, 640)}px`})`,
    );
    const fixed = (sizes: number[]) => sizes.map((size) => `${size}px`);
    const last = after.map((size) => `minmax(${size}px, 1fr)`);
    this.style.setProperty('--columns', [...fixed(before), ...tracks, ...last].join(' '));
    const least = [...before, ...widths.map((width) => width.least), ...after].reduce((sum, size) => sum + size, 0);
    this.style.setProperty('--least', `${least}px`);
  }

  private heading(): TemplateResult | typeof nothing {
    const { id, title, rows, fixed, actions, selectionActions } = this.block;
    const filterable = !fixed && (rows.length > filterAbove || this.filter !== '' || (!title && rows.length > 0));
    const picked = this.rows.filter(({ key }) => this.ticked.has(key)).map(({ key }) => key);
    if (this.exportsFromPager || (!title && rows.length === 0 && !actions?.length)) return nothing;
    const count = this.filter
      ? `${formatCount(this.rows.length)} of ${formatCount(rows.length)}`
      : plural(rows.length, 'row');
    const box = { label: `Filter ${id}`, value: this.filter, placeholder: 'Filter', icon: 'filter' };
    return html`<div class="heading">
      ${title ? html`<h2>${title}</h2>` : nothing}
      ${filterable ? html`${textField(box, (text) => (this.filter = text))}<span class="muted">${count}</span>` : nothing}
      ${
        picked.length > 0
          ? html`<strong role="status">${formatCount(picked.length)} selected</strong>
              ${actionBar(selectionActions, (action) => act(action, picked))}
              ${iconButton({ label: 'Clear Selection', icon: 'close' }, () => (this.ticked = new Set()))}`
          : actionBar(actions)
      }
      <span class="spacer"></span>
      ${this.exportButton()}
    </div>`;
  }

  private head(): TemplateResult {
    const all = this.rows.length > 0 && this.rows.every(({ key }) => this.ticked.has(key));
    const tickAll = () => (this.ticked = new Set(all ? [] : this.rows.map(({ key }) => key)));
    return html`${
      this.tickable
        ? html`<div role="columnheader" class="tick">
            <input type="checkbox" aria-label="Select all" .checked=${live(all)} @change=${tickAll} />
          </div>`
        : nothing
    }
    ${this.block.columns.map((column, index) => this.columnHead(column, index))}
    ${this.block.rowActions?.length ? html`<div role="columnheader"><span class="unseen">Actions</span></div>` : nothing}`;
  }

  private columnHead({ label, format, hint }: Column, column: number): TemplateResult {
    const sort = this.sort?.column === column ? this.sort : undefined;
    const toggle = () => (this.sort = { column, descending: sort ? !sort.descending : isNumeric(format) });
    return html`<div
      role="columnheader"
      class=${isNumeric(format) ? 'number' : ''}
      title=${hint ?? nothing}
      aria-sort=${sort ? (sort.descending ? 'descending' : 'ascending') : nothing}
    >
      ${
        this.block.fixed
          ? html`<span class="value">${label}</span>`
          : html`<button type="button" @click=${toggle}>
              ${label}${icon(sort && (sort.descending ? 'arrow-small-down' : 'arrow-small-up'))}
            </button>`
      }
    </div>`;
  }

  private row(row: TableRow, index: number): TemplateResult {
    const { key, cells } = row;
    const { columns, open, rowActions } = this.block;
    const active = this.current === undefined ? index === 0 : this.current === key;
    const ticked = this.ticked.has(key);
    return html`<div
      role="row"
      class="row ${row.link || open ? 'opens' : ''} ${this.current === key ? 'current' : ''}"
      aria-rowindex=${index + 2}
      aria-selected=${this.tickable ? String(ticked) : nothing}
      tabindex=${active ? 0 : -1}
      @focusin=${() => (this.current = key)}
      @click=${() => getSelection()?.type === 'Range' || this.open(row)}
      @contextmenu=${(event: MouseEvent) => this.menu(row, event)}
    >
      ${
        this.tickable
          ? html`<div role="gridcell" class="tick" @click=${(event: MouseEvent) => this.tick(row, event)}>
              <input type="checkbox" tabindex="-1" aria-label="Select row ${index + 1}" .checked=${live(ticked)} />
            </div>`
          : nothing
      }
      ${columns.map(
        ({ format }, column) =>
          html`<div role="gridcell" data-column=${column} class=${isNumeric(format) ? 'number' : ''}>
            ${cellContent(cells[column] ?? null, format, { tabbable: active })}
          </div>`,
      )}
      ${
        rowActions?.length
          ? html`<div role="gridcell" class="row-actions">
              ${this.offeredOn(key, this.inline).map((action) => iconButton(action, () => act(action, [key]), active))}
              ${iconButton({ label: 'Row Actions', icon: 'ellipsis' }, (event) => this.menu(row, event), active)}
            </div>`
          : nothing
      }
    </div>`;
  }

  private paging(pager: Pager | undefined): TemplateResult | typeof nothing {
    if (!pager) return nothing;
    const resize = ({ target }: Event & { target: HTMLSelectElement }) => {
      const size = pager.sizes[target.selectedIndex];
      if (size) act(size);
    };
    return html`<div class="pager">
      ${actionBar(pager.actions)}
      <span role="status">${pager.label}</span>
      <span class="spacer"></span>
      ${this.exportsFromPager ? this.exportButton() : nothing}
      <select aria-label="Page size" @change=${resize}>
        ${pager.sizes.map((size) => html`<option .selected=${live(!!size.checked)}>${size.label}</option>`)}
      </select>
    </div>`;
  }

  private open(row: TableRow): void {
    if (this.block.open) act(this.block.open, [row.key]);
    else if (row.link) go(row.link);
  }

  private anchor: string | undefined;

  /** With Shift, it ticks all the rows from the one ticked last. */
  private tick({ key }: TableRow, event: MouseEvent | KeyboardEvent): void {
    event.stopPropagation();
    const ends = [key, event.shiftKey ? this.anchor : key].map((end) => this.rows.findIndex((row) => row.key === end));
    const [from = 0, to = from] = ends.filter((end) => end >= 0).sort((a, b) => a - b);
    const ticked = new Set(this.ticked);
    for (const row of this.rows.slice(from, to + 1)) ticked[this.ticked.has(key) ? 'delete' : 'add'](row.key);
    [this.ticked, this.anchor] = [ticked, key];
  }

  private menu({ key }: TableRow, event: MouseEvent): void {
    event.preventDefault();
    event.stopPropagation();
    const target = event.target instanceof Element ? event.target : this;
    const column = Number(target.closest<HTMLElement>('[data-column]')?.dataset.column ?? 0);
    const copy = {
      label: `Copy ${this.block.columns[column]?.label}`,
      icon: 'copy',
      run: () => send({ type: 'copyCell', table: this.block.id, row: key, column }),
    };
    const { left, bottom } = target.getBoundingClientRect();
    const items = [copy, ...menuItems(this.offeredOn(key, this.block.rowActions), (action) => act(action, [key]))];
    openMenu(items, event.clientX || left, event.clientY || bottom);
  }

  private readonly onKey = (event: KeyboardEvent): void => {
    const index = this.rows.findIndex(({ key }) => key === this.current);
    const row = this.rows[index];
    if (!row || !(event.target instanceof HTMLElement) || event.target.role !== 'row') return;
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: 15,
      PageUp: -15,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key];
    if (step !== undefined) void this.focusRow(Math.max(0, Math.min(this.rows.length - 1, index + step)));
    else if (event.key === 'Enter') this.open(row);
    else if (event.key === ' ' && this.tickable) this.tick(row, event);
    else return;
    event.preventDefault();
  };

  private async focusRow(index: number): Promise<void> {
    const find = () => this.querySelector<HTMLElement>(`[aria-rowindex="${index + 2}"]`);
    if (!find()) {
      const virtualizer = this.querySelector<VirtualizerHostElement>('.rows')?.[virtualizerRef];
      virtualizer?.element(index)?.scrollIntoView({ block: 'nearest' });
      await virtualizer?.layoutComplete;
    }
    find()?.focus();
  }
}
