import { html, nothing, render } from 'lit';
import { icon, type ButtonLook } from './controls';

export interface MenuItem extends ButtonLook {
  destructive?: boolean;
  /** The keys that do the same. */
  keys?: string;
  /** The menu stays, and is drawn again. */
  staysOpen?: boolean;
  run(): void;
}

export type MenuEntry = MenuItem | 'rule';

/** A function is asked again after each choice that leaves the menu open. */
type Entries = readonly MenuEntry[] | (() => readonly MenuEntry[]);

function destructiveLast(entries: readonly MenuEntry[]): MenuEntry[] {
  const last = entries.filter((entry) => entry !== 'rule' && entry.destructive);
  const safe = entries.filter((entry) => !last.includes(entry));
  return safe.length > 0 && last.length > 0 ? [...safe, 'rule', ...last] : [...entries];
}

/** Opens a menu at a point. It closes on a choice, on Escape, and when it loses focus. */
function openMenu(entries: Entries, x: number, y: number): void {
  const opener = document.activeElement;
  const menu = Object.assign(document.createElement('div'), { className: 'menu', role: 'menu' });
  let open = true;
  const close = (refocus: boolean) => {
    if (!open) return;
    open = false;
    menu.remove();
    if (refocus && opener instanceof HTMLElement) opener.focus();
  };
  const entry = (item: MenuEntry) => {
    if (item === 'rule') return html`<hr />`;
    const { label, checked, disabled, keys, staysOpen } = item;
    const choose = () => {
      if (disabled) return;
      if (!staysOpen) close(true);
      item.run();
      if (staysOpen) draw();
    };
    return html`<button
      type="button"
      role=${checked === undefined ? 'menuitem' : 'menuitemcheckbox'}
      aria-checked=${checked === undefined ? nothing : String(checked)}
      aria-disabled=${disabled ? 'true' : nothing}
      @click=${choose}
    >
      <span class="menu-icon">${icon(checked ? 'check' : item.icon)}</span>
      <span class="spacer">${label}${disabled ? html`<small>${disabled}</small>` : nothing}</span>
      ${keys ? html`<span class="keys" aria-hidden="true">${keys}</span>` : nothing}
    </button>`;
  };
  const draw = () => render(destructiveLast(typeof entries === 'function' ? entries() : entries).map(entry), menu);
  draw();
  document.body.append(menu);

  const { width, height } = menu.getBoundingClientRect();
  menu.style.setProperty('left', `${Math.max(4, Math.min(x, innerWidth - width - 8))}px`);
  menu.style.setProperty('top', `${Math.max(4, Math.min(y, innerHeight - height - 8))}px`);

  menu.addEventListener('keydown', (event) => {
    const buttons = [...menu.querySelectorAll('button')];
    const at = buttons.findIndex((item) => item === document.activeElement);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (to !== undefined) buttons.at(to % buttons.length)?.focus();
    else if (event.key === 'Escape' || event.key === 'Tab') close(true);
    else return;
    event.preventDefault();
  });
  menu.addEventListener('focusout', ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && menu.contains(relatedTarget))) close(false);
  });
  menu.querySelector('button')?.focus();
}

export function openMenuBelow(entries: Entries, { currentTarget }: Event): void {
  if (!(currentTarget instanceof Element)) return;
  const { left, bottom } = currentTarget.getBoundingClientRect();
  openMenu(entries, left, bottom + 2);
}

/** At the pointer, or below its target where a key caused the event. */
export function openMenuAt(entries: Entries, event: MouseEvent): void {
  event.preventDefault();
  event.stopPropagation();
  if (event.clientX || event.clientY) openMenu(entries, event.clientX, event.clientY);
  else openMenuBelow(entries, event);
}
