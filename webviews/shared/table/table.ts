import { virtualize } from '@lit-labs/virtualizer/virtualize.js';
import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { repeat } from 'lit/directives/repeat.js';
import { formatCount, plural, revealControls } from '../../../src/base/text';
import { fitColumns, type ColumnNeeds, type PlacedColumn } from '../../../src/model/panel/columnLayout';
import { isNumeric } from '../../../src/model/view/cellText';
import type { Button, RowGroup, TableBlock, TableRow } from '../../../src/model/panel/view';
import { actionBar, menuItems } from '../actions';
import { cellContent, link } from '../cell';
import { icon, iconButton, textField } from '../controls';
import { LightElement } from '../element';
import { openMenuAt } from '../menu';
import { act, go, send } from '../rpc';
import { Columns } from './columns';
import { arrange, linesOf, type Line, type Sort } from './lines';
import { measure } from './measuring';
import { pagerBar } from './pager';
import { Walking } from './walking';

const virtualiseAbove = 200;
const filterAbove = 5;
const choosableAbove = 3;
const tickWidth = 28;

const isInline = ({ look }: Button) => look === 'icon';

/** The one table. Arrow keys move through its rows, Enter opens one and Space ticks it. */
@customElement('qs-table')
export class Table extends LightElement {
  @property({ attribute: false }) block!: TableBlock;
  @state() sort: Sort | undefined;
  @state() private filter = '';
  @state() private ticked = new Set<string>();
  @state() private folded = new Set<string>();
  @state() private current: string | undefined;
  lines: Line[] = [];
  private rows: TableRow[] = [];
  private shown: PlacedColumn[] = [];
  private needs: ColumnNeeds[] = [];
  private laidOut: unknown;
  private anchor: string | undefined;
  private readonly columns = new Columns(this);
  private readonly walking = new Walking(this);
  private readonly resized = new ResizeObserver(() => this.fit());

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.resized.disconnect();
  }

  protected override willUpdate(changed: PropertyValues): void {
    const { block } = this;
    if (changed.has('block')) {
      const keys = new Set(block.rows.filter(({ gone }) => !gone).map(({ key }) => key));
      this.ticked = new Set([...this.ticked].filter((key) => keys.has(key)));
    }
    if (changed.has('block') || this.laidOut !== this.columns.layout) {
      [this.shown, this.laidOut] = [this.columns.shown, this.columns.layout];
      this.needs = measure(this.shown, block.rows, !block.fixed);
    }
    if (['block', 'filter', 'sort', 'folded'].some((name) => changed.has(name))) {
      this.rows = arrange(block, this.filter, this.sort);
      this.lines = linesOf(this.rows, block.groups, this.folded);
      if (!this.lines.some(({ key }) => key === this.current)) this.current = undefined;
    }
  }

  protected override updated(): void {
    const grid = this.querySelector('.grid');
    if (grid) this.resized.observe(grid);
    this.fit();
    this.walking.arrive();
  }

  protected override render(): TemplateResult {
    const { id, rows, empty, pager } = this.block;
    const paging = pager ? pagerBar(pager, this.hasHeading ? nothing : this.tools()) : nothing;
    if (rows.length === 0)
      return html`${this.heading()}
        <p class="empty">${empty}</p>
        ${paging}`;
    const keyFunction = (line: Line) => line.key;
    const renderItem = (line: Line, index: number) => this.line(line, index);
    return html`${this.heading()}
      <div class="grid" role="grid" aria-label=${id} aria-rowcount=${this.lines.length + 1} @keydown=${this.onKey}>
        <div class="row head" role="row" aria-rowindex="1">${this.head()}</div>
        <div class="rows" role="rowgroup">
          ${
            this.lines.length > virtualiseAbove
              ? virtualize({ items: this.lines, keyFunction, renderItem })
              : repeat(this.lines, keyFunction, renderItem)
          }
        </div>
      </div>
      ${this.rows.length === 0 ? html`<p class="empty">No row matches the filter.</p>` : nothing} ${paging}`;
  }

  /** What holds actions on rows: each group, or else the table. */
  private get owners(): Pick<TableBlock, 'rowActions' | 'selectionActions'>[] {
    return this.block.groups ?? [this.block];
  }

  private get tickable(): boolean {
    return this.owners.some(({ selectionActions }) => selectionActions?.length);
  }

  private get hasRowActions(): boolean {
    return this.owners.some(({ rowActions }) => rowActions?.length);
  }

  /** A heading that would hold nothing but the tools gives them to the pager. */
  private get hasHeading(): boolean {
    const { title, fixed, actions, pager, rows } = this.block;
    return !!title || !!actions?.length || (rows.length > 0 && (!fixed || this.tickable || !pager));
  }

  private actionsOn({ row, group }: Line): Button[] {
    const { rowActions = [] } = group ?? this.block;
    return !row || row.gone ? [] : rowActions.filter(({ only }) => only?.includes(row.key) ?? true);
  }

  private fit(): void {
    const room = this.querySelector('.grid')?.clientWidth ?? 0;
    const before = this.tickable ? [tickWidth] : [];
    const buttons = Math.max(...this.owners.map(({ rowActions = [] }) => rowActions.filter(isInline).length)) + 1;
    // A row's buttons may cover a minor column, and otherwise get a place of their own.
    const last = this.hasRowActions && !this.needs.at(-1)?.minor ? buttons * 24 + 8 : 0;
    const widths = [...before, ...fitColumns(this.needs, room - (before[0] ?? 0) - last)];
    this.style.setProperty('--columns', `${widths.map((width) => `${width}px`).join(' ')} minmax(${last}px, 1fr)`);
    this.style.setProperty('--least', `${widths.reduce((sum, width) => sum + width, last)}px`);
    this.style.setProperty('--room', `${room}px`);
  }

  private tools(): TemplateResult | typeof nothing {
    const { id, rows, columns } = this.block;
    if (rows.length === 0) return nothing;
    const exportRows = () => send({ type: 'exportTable', table: id, rows: this.rows.map(({ key }) => key) });
    return html`<span class="tools">
      ${columns.length > choosableAbove ? this.columns.button() : nothing}
      ${iconButton({ label: 'Export as CSV', icon: 'desktop-download' }, exportRows)}
    </span>`;
  }

  private heading(): TemplateResult | typeof nothing {
    if (!this.hasHeading) return nothing;
    const { id, title, rows, fixed, actions } = this.block;
    const picked = this.rows.filter(({ key }) => this.ticked.has(key));
    const isLong = rows.length > filterAbove || (!title && rows.length > 0);
    const filterable = !fixed && (this.filter !== '' || (isLong && picked.length === 0));
    const count = this.filter
      ? `${formatCount(this.rows.length)} of ${formatCount(rows.length)}`
      : plural(rows.length, 'row');
    const box = { label: `Filter ${id}`, value: this.filter, placeholder: 'Filter', icon: 'filter' };
    return html`<div class="heading">
      ${title ? html`<h2 title=${title}>${revealControls(title)}</h2>` : nothing}
      ${filterable ? html`${textField(box, (text) => (this.filter = text))}<span class="muted">${count}</span>` : nothing}
      ${picked.length > 0 ? this.selection(picked) : actionBar(actions)}
      <span class="spacer"></span>
      ${this.tools()}
    </div>`;
  }

  private selection(picked: TableRow[]): TemplateResult {
    const [group, ...others] = this.block.groups?.filter(({ key }) => picked.some((row) => row.group === key)) ?? [];
    const keys = picked.map(({ key }) => key);
    return html`<strong role="status">${formatCount(picked.length)} selected</strong> ${
        others.length > 0
          ? html`<span class="muted">To act on them, tick rows under one heading only.</span>`
          : actionBar((group ?? this.block).selectionActions, (action) => act(action, keys))
      }
      ${iconButton({ label: 'Clear Selection', icon: 'close' }, () => (this.ticked = new Set()))}`;
  }

  private head(): TemplateResult {
    // Across groups, no action would take them all.
    const all =
      this.owners.length > 1
        ? html`<span class="unseen">Select</span>`
        : this.tickBox('Select all', this.rows, { tabbable: true });
    return html`${this.tickable ? html`<div role="columnheader" class="tick">${all}</div>` : nothing}
    ${this.columns.heads()}
    ${this.hasRowActions ? html`<div role="columnheader" class="bare"><span class="unseen">Actions</span></div>` : nothing}`;
  }

  private tickBox(label: string, rows: TableRow[], { tabbable = false } = {}): TemplateResult {
    const present = rows.filter(({ gone }) => !gone);
    const count = present.filter(({ key }) => this.ticked.has(key)).length;
    const toggle = (event: Event) => {
      event.stopPropagation();
      this.tickAll(rows);
    };
    return html`<input
      type="checkbox"
      aria-label=${label}
      tabindex=${tabbable ? nothing : -1}
      ?disabled=${present.length === 0}
      .checked=${live(count > 0 && count === present.length)}
      .indeterminate=${live(count > 0 && count < present.length)}
      @click=${toggle}
    />`;
  }

  private line(line: Line, index: number): TemplateResult {
    const { key, row, group } = line;
    const active = this.current === undefined ? index === 0 : this.current === key;
    const kind = !row ? 'group opens' : `${row.link || this.block.open ? 'opens' : ''} ${row.gone ? 'gone' : ''}`;
    return html`<div
      role="row"
      class="row ${kind} ${this.current === key ? 'current' : ''}"
      aria-rowindex=${index + 2}
      aria-selected=${row && this.tickable ? String(this.ticked.has(key)) : nothing}
      tabindex=${active ? 0 : -1}
      @focusin=${() => (this.current = key)}
      @click=${() => getSelection()?.type === 'Range' || this.open(line)}
      @contextmenu=${(event: MouseEvent) => this.menu(line, event)}
    >
      ${row ? this.cells(line, row, index, active) : this.groupHead(group, active)}
    </div>`;
  }

  private groupHead(group: RowGroup, active: boolean): TemplateResult {
    const { key, label, note, link: route, actions = [], selectionActions } = group;
    const folded = this.folded.has(key);
    const name = revealControls(label);
    const hasBox = this.owners.length > 1 && !!selectionActions?.length;
    const box = hasBox ? this.tickBox(`Select all in ${label}`, this.rowsIn(group)) : nothing;
    return html`<div role="gridcell" aria-expanded=${String(!folded)}>
      ${this.tickable ? html`<span class="tick">${box}</span>` : nothing}
      ${icon(folded ? 'chevron-right' : 'chevron-down')}
      <strong class="value">${route ? link(route, name, active) : name}</strong>
      <span class="muted">${note}</span>
      <span class="spacer"></span>
      ${actions.map((action) => iconButton(action, () => act(action), active))}
    </div>`;
  }

  private cells(line: Line, row: TableRow, index: number, active: boolean): TemplateResult {
    const { key, cells, gone } = row;
    const inline = this.actionsOn(line).filter(isInline);
    const offered = !gone && (line.group ?? this.block).selectionActions?.length;
    const box = html`<input
      type="checkbox"
      tabindex="-1"
      aria-label="Select row ${index + 1}"
      .checked=${live(this.ticked.has(key))}
    />`;
    return html`${
      this.tickable
        ? html`<div role="gridcell" class="tick" @click=${(event: MouseEvent) => this.tick(line, event)}>
            ${offered ? box : nothing}
          </div>`
        : nothing
    }
    ${this.shown.map(
      ({ column: { format }, index: column }) =>
        html`<div role="gridcell" data-column=${column} class=${isNumeric(format) ? 'number' : ''}>
          ${cellContent(cells[column] ?? null, format, { tabbable: active })}
        </div>`,
    )}
    ${
      this.hasRowActions
        ? html`<div role="gridcell" class="row-actions">
            ${inline.map((action) => iconButton(action, () => act(action, [key]), active))}
            ${iconButton({ label: 'Row Actions', icon: 'ellipsis' }, (event) => this.menu(line, event), active)}
          </div>`
        : nothing
    }`;
  }

  private rowsIn({ key }: RowGroup): TableRow[] {
    return this.rows.filter(({ group }) => group === key);
  }

  private open({ row, group }: Line): void {
    if (!row) this.fold(group, !this.folded.has(group.key));
    else if (this.block.open) act(this.block.open, [row.key]);
    else if (row.link) go(row.link);
  }

  private fold({ key }: RowGroup, folded: boolean): void {
    this.folded = new Set(this.folded);
    this.folded[folded ? 'add' : 'delete'](key);
  }

  /** With Shift, it ticks all the rows from the one ticked last. */
  private tick({ key, row, group }: Line, event: MouseEvent | KeyboardEvent): void {
    event.stopPropagation();
    if (!(group ?? this.block).selectionActions?.length) return;
    if (!row) return this.tickAll(this.rowsIn(group));
    const ends = [key, event.shiftKey ? this.anchor : key].map((end) => this.lines.findIndex((at) => at.key === end));
    const [from = 0, to = from] = ends.filter((end) => end >= 0).sort((a, b) => a - b);
    const range = this.lines.slice(from, to + 1).flatMap((line) => line.row ?? []);
    this.tickAll(range, !this.ticked.has(key));
    this.anchor = key;
  }

  private tickAll(rows: TableRow[], on = rows.some(({ key, gone }) => !gone && !this.ticked.has(key))): void {
    this.ticked = new Set(this.ticked);
    for (const { key, gone } of rows) this.ticked[on && !gone ? 'add' : 'delete'](key);
  }

  private menu(line: Line, event: MouseEvent): void {
    const { key, row } = line;
    if (!row) return;
    const cell = event.target instanceof Element ? event.target.closest<HTMLElement>('[data-column]') : null;
    const column = Number(cell?.dataset.column ?? this.shown[0]?.index);
    const copy = {
      label: `Copy ${this.block.columns[column]?.label}`,
      icon: 'copy',
      run: () => send({ type: 'copyCell', table: this.block.id, row: key, column }),
    };
    openMenuAt([copy, ...menuItems(this.actionsOn(line), (action) => act(action, [key]))], event);
  }

  private readonly onKey = (event: KeyboardEvent): void => {
    const index = this.lines.findIndex(({ key }) => key === this.current);
    const line = this.lines[index];
    const { target, key } = event;
    if (!(target instanceof HTMLElement)) return;
    if (key === 'ArrowDown' && target.closest('.head')) void this.walking.goTo(Math.max(0, index));
    else if (!line || !target.closest('.rows')) return;
    else if (this.walking.move(key, index)) event.stopPropagation();
    else if (target.role !== 'row') return;
    else if (key === 'Enter') this.open(line);
    else if (key === ' ' && this.tickable) this.tick(line, event);
    else if (!line.row && (key === 'ArrowLeft' || key === 'ArrowRight')) this.fold(line.group, key === 'ArrowLeft');
    else return;
    event.preventDefault();
  };
}
