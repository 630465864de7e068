import { provideVSCodeDesignSystem, vsCodeButton, vsCodeCheckbox, vsCodeTextField } from '@vscode/webview-ui-toolkit';
import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeCheckbox(), vsCodeTextField());

export function icon(name: string | undefined): TemplateResult | typeof nothing {
  return name ? html`<span class="codicon codicon-${name}" aria-hidden="true"></span>` : nothing;
}

export interface ButtonLook {
  label: string;
  icon?: string;
  hint?: string;
  disabled?: string;
  checked?: boolean;
}

export function button(look: ButtonLook, primary: boolean, press: () => void): TemplateResult {
  return html`<span class="control" title=${look.disabled ?? look.hint ?? nothing}>
    <vscode-button appearance=${primary ? 'primary' : 'secondary'} ?disabled=${!!look.disabled} @click=${press}>
      ${look.icon ? html`<span slot="start" class="codicon codicon-${look.icon}" aria-hidden="true"></span>` : nothing}
      ${look.label}
    </vscode-button>
  </span>`;
}

/** It stays focusable while disabled, so that its reason can be reached by keyboard. */
export function iconButton(look: ButtonLook, press: (event: MouseEvent) => void, tabbable = true): TemplateResult {
  return html`<button
    type="button"
    class="icon-button"
    title=${look.disabled ? `${look.label}: ${look.disabled}` : (look.hint ?? look.label)}
    aria-label=${look.label}
    aria-disabled=${look.disabled ? 'true' : nothing}
    aria-pressed=${look.checked === undefined ? nothing : String(look.checked)}
    tabindex=${tabbable ? nothing : -1}
    @click=${(event: MouseEvent) => {
      event.stopPropagation();
      if (!look.disabled) press(event);
    }}
  >
    ${look.icon ? icon(look.icon) : look.label}
  </button>`;
}

export function checkbox(look: ButtonLook, change: (checked: boolean) => void): TemplateResult {
  // The toolkit also fires `change` when the property is set.
  const changed = ({ target }: Event & { target: { checked: boolean } }) => {
    if (target.checked !== !!look.checked) change(target.checked);
  };
  return html`<vscode-checkbox
    title=${look.disabled ?? look.hint ?? nothing}
    .checked=${live(!!look.checked)}
    ?disabled=${!!look.disabled}
    @change=${changed}
    >${look.label}</vscode-checkbox
  >`;
}

export function textField(
  look: { label: string; value: string; placeholder?: string; icon?: string; disabled?: boolean },
  input: (text: string) => void,
): TemplateResult {
  return html`<vscode-text-field
    .value=${live(look.value)}
    placeholder=${look.placeholder ?? ''}
    ?readonly=${look.disabled}
    @input=${(event: Event & { currentTarget: { value: string } }) => input(event.currentTarget.value)}
  >
    <span class="unseen">${look.label}</span>
    ${look.icon ? html`<span slot="start" class="codicon codicon-${look.icon}" aria-hidden="true"></span>` : nothing}
  </vscode-text-field>`;
}
