import { html, nothing, type ReactiveControllerHost, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { revealControls } from '../../../src/base/text';
import {
  changeColumn,
  moveColumn,
  placeColumns,
  widthLimits,
  type ColumnLayout,
  type PlacedColumn,
} from '../../../src/model/panel/columnLayout';
import type { TableBlock } from '../../../src/model/panel/view';
import { isNumeric } from '../../../src/model/view/cellText';
import { icon, iconButton } from '../controls';
import { openMenuAt, openMenuBelow, type MenuEntry } from '../menu';
import { send } from '../rpc';
import type { Sort } from './lines';

/** By table, as each frame sets them. */
export const remembered = { layouts: new Map<string, ColumnLayout>() };

const untouched: ColumnLayout = [];
const widthStep = 24;
/** A press that moves less than this is a click. */
const dragPixels = 5;
const moveKey = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl+';

type Host = ReactiveControllerHost & HTMLElement & { block: TableBlock; sort: Sort | undefined };

/** A table's head, where columns are sorted, chosen, resized and moved. It is one stop for Tab. */
export class Columns {
  /** Once the user has made a change, a frame that was already on its way must not undo it. */
  private own: ColumnLayout | undefined;
  private active: string | undefined;
  private moving: string | undefined;

  constructor(private readonly host: Host) {}

  get layout(): ColumnLayout {
    return this.own ?? remembered.layouts.get(this.host.block.id) ?? untouched;
  }

  get shown(): PlacedColumn[] {
    return this.placed.filter(({ shown }) => shown);
  }

  button(): TemplateResult {
    return iconButton({ label: 'Choose Columns', icon: 'table' }, (event) =>
      openMenuBelow(() => this.choices(), event),
    );
  }

  heads(): unknown {
    const { shown } = this;
    const active = shown.find(({ key }) => key === this.active) ?? shown[0];
    return repeat(
      shown,
      ({ key }) => key,
      (placed) => this.head(placed, placed === active),
    );
  }

  private get placed(): PlacedColumn[] {
    return placeColumns(this.layout, this.host.block.columns);
  }

  private head(placed: PlacedColumn, active: boolean): TemplateResult {
    const { key, index, column } = placed;
    const { fixed } = this.host.block;
    const sort = this.host.sort?.column === index ? this.host.sort : undefined;
    const menu = (event: MouseEvent) => openMenuAt(() => this.menu(placed), event);
    const press = (event: MouseEvent) => {
      if (this.moving !== undefined) return;
      if (fixed) menu(event);
      else this.host.sort = { column: index, descending: sort ? !sort.descending : isNumeric(column.format) };
    };
    return html`<div
      role="columnheader"
      data-head=${index}
      class="${isNumeric(column.format) ? 'number' : ''} ${this.moving === key ? 'moving' : ''}"
      title=${column.hint ?? nothing}
      aria-sort=${sort ? (sort.descending ? 'descending' : 'ascending') : nothing}
      @contextmenu=${menu}
    >
      <button
        type="button"
        tabindex=${active ? 0 : -1}
        aria-haspopup=${fixed ? 'menu' : nothing}
        @click=${press}
        @keydown=${(event: KeyboardEvent) => this.onKey(placed, event)}
        @pointerdown=${(event: PointerEvent) => this.dragHead(placed, event)}
      >
        <span class="value">${revealControls(column.label)}</span>
        ${icon(sort && (sort.descending ? 'arrow-small-down' : 'arrow-small-up'))}
      </button>
      <span
        class="grip"
        aria-hidden="true"
        title="Drag to resize, or double-click to fit"
        @pointerdown=${(event: PointerEvent) => this.dragEdge(placed, event)}
        @dblclick=${() => this.change(placed, { width: undefined })}
      ></span>
    </div>`;
  }

  private choices(): MenuEntry[] {
    const isLast = this.shown.length === 1;
    return [
      ...this.placed.map((placed) => ({
        label: revealControls(placed.column.label),
        checked: placed.shown,
        staysOpen: true,
        disabled: placed.shown && isLast ? 'A table needs one column.' : undefined,
        run: () => this.change(placed, { shown: !placed.shown }),
      })),
      'rule',
      { label: 'Reset Columns', icon: 'discard', run: () => this.set([]) },
    ];
  }

  private menu(placed: PlacedColumn): MenuEntry[] {
    return [
      { label: 'Move Left', keys: `${moveKey}←`, run: () => this.step(placed, -1) },
      { label: 'Move Right', keys: `${moveKey}→`, run: () => this.step(placed, 1) },
      { label: 'Narrower', keys: 'Shift+←', staysOpen: true, run: () => this.widen(placed, -widthStep) },
      { label: 'Wider', keys: 'Shift+→', staysOpen: true, run: () => this.widen(placed, widthStep) },
      'rule',
      ...this.choices(),
    ];
  }

  private onKey(placed: PlacedColumn, event: KeyboardEvent): void {
    const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!way || event.altKey) return;
    event.preventDefault();
    // The editor has its own use for these keys.
    event.stopPropagation();
    if (event.shiftKey) this.widen(placed, way * widthStep);
    else if (event.ctrlKey || event.metaKey) this.step(placed, way);
    else void this.focus(this.beside(placed, way) ?? placed);
  }

  private beside({ key }: PlacedColumn, way: number): PlacedColumn | undefined {
    const { shown } = this;
    return shown[shown.findIndex((other) => other.key === key) + way];
  }

  private step(placed: PlacedColumn, way: number): void {
    const other = this.beside(placed, way);
    if (other) this.set(moveColumn(this.layout, this.host.block.columns, placed.key, other.key));
    void this.focus(placed);
  }

  private widen(placed: PlacedColumn, by: number): void {
    this.change(placed, { width: limited(this.boxOf(placed).width + by) });
  }

  private dragEdge(placed: PlacedColumn, start: PointerEvent): void {
    const { width } = this.boxOf(placed);
    this.drag(start, ({ clientX }) =>
      changeColumn(this.layout, this.host.block.columns, {
        key: placed.key,
        width: limited(width + clientX - start.clientX),
      }),
    );
  }

  private dragHead(placed: PlacedColumn, start: PointerEvent): void {
    const { layout } = this;
    // Against the places at the start, so that a narrow column does not flicker across a wide one.
    const places = this.shown.map((other) => ({ key: other.key, left: this.boxOf(other).left }));
    this.drag(start, ({ clientX }) => {
      this.moving = placed.key;
      const onto = places.findLast(({ left }) => left <= clientX) ?? places[0] ?? placed;
      return moveColumn(layout, this.host.block.columns, placed.key, onto.key);
    });
  }

  /** Shows each layout as the pointer moves, and saves the last. */
  private drag(start: PointerEvent, layoutAt: (event: PointerEvent) => ColumnLayout): void {
    if (start.button !== 0) return;
    const ended = new AbortController();
    let dragged = false;
    const move = (event: PointerEvent) => {
      if (!(dragged ||= Math.abs(event.clientX - start.clientX) >= dragPixels)) return;
      this.own = layoutAt(event);
      this.host.requestUpdate();
    };
    const end = () => {
      ended.abort();
      // The click that ends a drag comes first, and must not sort.
      setTimeout(() => {
        this.moving = undefined;
        if (dragged) this.set(this.layout);
      });
    };
    addEventListener('pointermove', move, ended);
    for (const type of ['pointerup', 'pointercancel']) addEventListener(type, end, ended);
  }

  private elementOf({ index }: PlacedColumn): HTMLElement | null {
    return this.host.querySelector(`[data-head="${index}"]`);
  }

  private boxOf(placed: PlacedColumn): DOMRect {
    return this.elementOf(placed)?.getBoundingClientRect() ?? new DOMRect();
  }

  private async focus(placed: PlacedColumn): Promise<void> {
    this.active = placed.key;
    this.host.requestUpdate();
    await this.host.updateComplete;
    this.elementOf(placed)?.querySelector('button')?.focus();
  }

  private change({ key }: PlacedColumn, choice: { shown?: boolean; width?: number }): void {
    this.set(changeColumn(this.layout, this.host.block.columns, { key, ...choice }));
  }

  private set(layout: ColumnLayout): void {
    this.own = layout;
    this.host.requestUpdate();
    send({ type: 'layOut', table: this.host.block.id, layout });
  }
}

function limited(width: number): number {
  return Math.round(Math.max(widthLimits.least, Math.min(widthLimits.most, width)));
}
