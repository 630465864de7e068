import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import type { Button, FieldValue, FormBlock, PanelField } from '../../src/model/panel/view';
import { actionBar } from './actions';
import { checkbox, textField } from './controls';
import { LightElement } from './element';
import { act } from './rpc';
import './selectorBox';

const controls = 'vscode-text-field:not([readonly]), vscode-checkbox, input, textarea, select';

/** What the user types stays through a refresh, until the host gives the field another value. */
@customElement('qs-form')
export class Form extends LightElement {
  @property({ attribute: false }) block!: FormBlock;
  @state() private drafts = new Map<string, FieldValue>();

  protected override willUpdate(changed: PropertyValues<this>): void {
    const before = changed.get('block');
    if (!before) return;
    for (const { id, value } of this.block.fields) {
      const old = before.fields.find((field) => field.id === id)?.value;
      if (before.revision !== this.block.revision || JSON.stringify(old) !== JSON.stringify(value))
        this.drafts.delete(id);
    }
  }

  protected override updated(changed: PropertyValues<this>): void {
    const before = changed.get('block');
    if (!changed.has('block') || (before && before.revision === this.block.revision)) return;
    // The toolkit's field has no input until a frame has been drawn.
    if (this.block.focus) requestAnimationFrame(() => this.querySelector<HTMLElement>(controls)?.focus());
  }

  protected override render(): TemplateResult {
    const { id, inline, fields, actions } = this.block;
    const sections = [...new Set(fields.flatMap((field) => field.folded ?? []))];
    const within = (section: string | undefined) => fields.filter((field) => field.folded === section);
    const buttons = actionBar(actions, (action) => this.submit(action));
    return html`<div class="form ${inline ? 'inline' : ''}" role="form" aria-label=${id} @keydown=${this.onKey}>
      <div class="fields">${within(undefined).map((field) => this.field(field))} ${inline ? buttons : nothing}</div>
      ${sections.map(
        (section) =>
          html`<details>
            <summary>${section}</summary>
            <div class="fields">${within(section).map((field) => this.field(field))}</div>
          </details>`,
      )}
      ${inline ? nothing : buttons}
    </div>`;
  }

  private field(field: PanelField): TemplateResult {
    const labelled = field.kind !== 'check' && (!this.block.inline || field.folded !== undefined);
    return html`<div class="field ${field.kind} ${field.wide ? 'wide' : ''}">
      ${labelled ? html`<span class="label" aria-hidden="true">${field.label}</span>` : nothing} ${this.control(field)}
      ${field.hint ? html`<small class="muted">${field.hint}</small>` : nothing}
    </div>`;
  }

  private control(field: PanelField): TemplateResult {
    const { id, label, placeholder = '', options = [] } = field;
    const value = this.drafts.get(id) ?? field.value;
    const set = (next: FieldValue) => (this.drafts = new Map(this.drafts).set(id, next));
    const setFrom = ({ target }: Event & { target: { value: string } }) => set(target.value);
    const choose = (event: Parameters<typeof setFrom>[0]) => {
      setFrom(event);
      if (this.block.eager && this.block.actions[0]) this.submit(this.block.actions[0]);
    };
    const text = String(value);
    switch (field.kind) {
      case 'text':
        return textField({ label, value: text, placeholder, disabled: field.disabled }, set);
      case 'selector':
        return html`<qs-selector
          .label=${label}
          .value=${live(text)}
          .placeholder=${placeholder}
          .names=${options.map((option) => option.value)}
          .changed=${set}
        ></qs-selector>`;
      case 'lines':
        return html`<textarea
          class="code"
          rows=${Math.min(16, Math.max(3, text.split('\n').length))}
          spellcheck="false"
          aria-label=${label}
          placeholder=${placeholder}
          .value=${live(text)}
          @input=${setFrom}
        ></textarea>`;
      case 'select':
        return html`<select aria-label=${label} @change=${choose}>
          ${options.map((option) => html`<option value=${option.value} ?disabled=${!!option.disabled} .selected=${live(option.value === value)}>${option.label}</option>`)}
        </select>`;
      case 'check':
        return checkbox({ label, checked: value === true }, set);
      case 'checks': {
        const picked = Array.isArray(value) ? value : [];
        const toggle = (option: string) => (on: boolean) =>
          set(on ? [...picked, option] : picked.filter((other) => other !== option));
        return html`<div class="options" role="group" aria-label=${label}>
          ${options.map((option) => checkbox({ ...option, checked: picked.includes(option.value) }, toggle(option.value)))}
        </div>`;
      }
    }
  }

  private submit(action: Button): void {
    act(action, [], Object.fromEntries(this.block.fields.map(({ id, value }) => [id, this.drafts.get(id) ?? value])));
  }

  private readonly onKey = (event: KeyboardEvent): void => {
    const [first] = this.block.actions;
    const inTextBox = event.target instanceof Element && event.target.matches('input, vscode-text-field');
    if (first && event.key === 'Enter' && (inTextBox || event.ctrlKey || event.metaKey)) this.submit(first);
  };
}
