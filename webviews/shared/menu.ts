import { html, nothing, render } from 'lit';
import { icon, type ButtonLook } from './controls';

export interface MenuItem extends ButtonLook {
  destructive?: boolean;
  run(): void;
}

/** Opens a menu at a point. It closes on a choice, on Escape, and when it loses focus. */
export function openMenu(items: readonly MenuItem[], x: number, y: number): void {
  const opener = document.activeElement;
  const menu = Object.assign(document.createElement('div'), { className: 'menu', role: 'menu' });
  let open = true;
  const close = (refocus: boolean) => {
    if (!open) return;
    open = false;
    menu.remove();
    if (refocus && opener instanceof HTMLElement) opener.focus();
  };
  const entry = (item: MenuItem) => {
    const choose = () => {
      if (item.disabled) return;
      close(true);
      item.run();
    };
    return html`<button
      type="button"
      role="menuitem"
      aria-disabled=${item.disabled ? 'true' : nothing}
      @click=${choose}
    >
      <span class="menu-icon">${icon(item.icon)}</span>
      <span>${item.label}${item.disabled ? html`<small>${item.disabled}</small>` : nothing}</span>
    </button>`;
  };
  const safe = items.filter((item) => !item.destructive);
  const destructive = items.filter((item) => item.destructive);
  const rule = safe.length > 0 && destructive.length > 0 ? html`<hr />` : nothing;
  render(html`${safe.map(entry)}${rule}${destructive.map(entry)}`, menu);
  document.body.append(menu);

  const { width, height } = menu.getBoundingClientRect();
  menu.style.setProperty('left', `${Math.max(4, Math.min(x, innerWidth - width - 8))}px`);
  menu.style.setProperty('top', `${Math.max(4, Math.min(y, innerHeight - height - 8))}px`);

  const buttons = [...menu.querySelectorAll('button')];
  menu.addEventListener('keydown', (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step)
      buttons.at((buttons.findIndex((item) => item === document.activeElement) + step) % buttons.length)?.focus();
    else if (event.key === 'Escape' || event.key === 'Tab') close(true);
    else return;
    event.preventDefault();
  });
  menu.addEventListener('focusout', ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && menu.contains(relatedTarget))) close(false);
  });
  buttons[0]?.focus();
}

export function openMenuBelow(items: readonly MenuItem[], { currentTarget }: Event): void {
  if (!(currentTarget instanceof Element)) return;
  const { left, bottom } = currentTarget.getBoundingClientRect();
  openMenu(items, left, bottom + 2);
}
