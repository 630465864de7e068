import { virtualizerRef, type VirtualizerHostElement } from '@lit-labs/virtualizer/virtualize.js';
import type { LitElement } from 'lit';
import type { TableBlock } from '../../../src/model/panel/view';
import { act, send } from '../rpc';
import type { Line } from './lines';

const steps = new Map(
  Object.entries({ ArrowDown: 1, ArrowUp: -1, PageDown: 15, PageUp: -15, Home: -Infinity, End: Infinity }),
);
/** A key that is held down passes over rows, and only the one where it rests is read. */
const restMs = 120;

/** Moves the focus through a table's lines by key, and on to the next page. An open detail follows. */
export class Walking {
  private resting: ReturnType<typeof setTimeout> | undefined;
  /** The page that an arrow key has asked to leave. */
  private turning: { from: string; way: number } | undefined;

  constructor(private readonly host: LitElement & { block: TableBlock; lines: Line[] }) {}

  /** Returns whether the key is one that moves. */
  move(key: string, from: number): boolean {
    const step = steps.get(key);
    if (step === undefined) return false;
    const to = Math.max(0, Math.min(this.host.lines.length - 1, from + step));
    if (to !== from) void this.goTo(to);
    else if (Math.abs(step) === 1) this.turn(step);
    return true;
  }

  /** Call it after each drawing. */
  arrive(): void {
    const { turning, host } = this;
    if (!turning || turning.from === host.block.pager?.label) return;
    this.turning = undefined;
    if (document.hasFocus()) void this.goTo(turning.way > 0 ? 0 : host.lines.length - 1);
  }

  async goTo(index: number): Promise<void> {
    const { host } = this;
    const link = host.lines[index]?.row?.link;
    clearTimeout(this.resting);
    if (link) this.resting = setTimeout(() => send({ type: 'peek', route: link }), restMs);
    const find = () => host.querySelector<HTMLElement>(`[aria-rowindex="${index + 2}"]`);
    if (!find()) {
      const virtualizer = host.querySelector<VirtualizerHostElement>('.rows')?.[virtualizerRef];
      virtualizer?.element(index)?.scrollIntoView({ block: 'nearest' });
      await virtualizer?.layoutComplete;
    }
    find()?.focus();
  }

  private turn(way: number): void {
    const { pager } = this.host.block;
    const button = pager?.actions.find(({ label }) => label === (way > 0 ? 'Next Page' : 'Previous Page'));
    if (!pager || !button || button.disabled) return;
    // A second press while the page is on its way would skip one.
    if (this.turning?.way !== way) act(button);
    this.turning = { from: pager.label, way };
  }
}
