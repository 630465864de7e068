import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { Button } from '../../src/model/panel/view';
import { button, checkbox, iconButton } from './controls';
import { openMenuBelow, type MenuItem } from './menu';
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

/** Buttons, and one More button for the actions that belong in a menu. */
export function actionBar(actions: readonly Button[] | undefined, run: Run = act): TemplateResult | typeof nothing {
  if (!actions?.length) return nothing;
  const more = menuItems(
    actions.filter((action) => action.look === 'menu'),
    run,
  );
  return html`<div class="actions">
    ${repeat(
      actions.filter((action) => action.look !== 'menu'),
      ({ id }) => id,
      (action) => control(action, run),
    )}
    ${more.length > 0 ? iconButton({ label: 'More Actions', icon: 'ellipsis' }, (event) => openMenuBelow(more, event)) : nothing}
  </div>`;
}
