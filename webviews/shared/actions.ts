import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Button } from '../../src/model/panel/view';
import { button, checkbox, iconButton } from './controls';
import { openMenuBelow, type MenuItem } from './menu';
import { OverflowLine } from './overflow';
import { act } from './rpc';

type Run = (action: Button) => void;

export function menuItems(actions: readonly Button[], run: Run): MenuItem[] {
  return actions.map((action) => ({ ...action, run: () => run(action) }));
}

function control(action: Button, run: Run): TemplateResult {
  const press = () => action.disabled ?? run(action);
  if (action.look === 'icon') return iconButton(action, press);
  return action.checked === undefined ? button(action, action.look === 'primary', press) : checkbox(action, press);
}

@customElement('qs-actions')
export class Actions extends OverflowLine {
  @property({ attribute: false }) actions: readonly Button[] = [];
  @property({ attribute: false }) run: Run = act;

  private get inLine(): Button[] {
    return this.actions.filter(({ look }) => look !== 'menu');
  }

  protected override hasMenu(): boolean {
    return this.inLine.length < this.actions.length;
  }

  /** From the end. The first button is what most people came for, so it stays longest, with the primary one. */
  protected spillOrder(): number[] {
    const rank = ({ look, urgent }: Button, index: number) =>
      urgent || look === 'primary' ? 3 : index === 0 ? 2 : look ? 1 : 0;
    const ranked = this.inLine.map((action, index) => ({ index, rank: rank(action, index) }));
    return ranked.sort((a, b) => a.rank - b.rank || b.index - a.index).map(({ index }) => index);
  }

  protected override render(): TemplateResult {
    const { inLine, run } = this;
    const spills = (action: Button) => this.spilled.includes(inLine.indexOf(action));
    const more = menuItems([...inLine.filter(spills), ...this.actions.filter(({ look }) => look === 'menu')], run);
    const item = (action: Button) =>
      html`<span data-item class=${spills(action) ? 'spilled' : ''}>${control(action, run)}</span>`;
    return html`${repeat(inLine, ({ id }) => id, item)}
    ${more.length > 0 ? iconButton({ label: 'More Actions', icon: 'ellipsis' }, (event) => openMenuBelow(more, event)) : nothing}`;
  }
}

/** One line of buttons. More holds those that belong in a menu, and those that do not fit. */
export function actionBar(actions: readonly Button[] | undefined, run: Run = act): TemplateResult | typeof nothing {
  return actions?.length ? html`<qs-actions .actions=${actions} .run=${run}></qs-actions>` : nothing;
}
