import { html, nothing, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { applyFix, checkSelector } from '../../src/model/selector/check';
import { completeSelector } from '../../src/model/selector/complete';
import { icon } from './controls';
import { LightElement } from './element';

type Completion = ReturnType<typeof completeSelector>;

/** How long typing must rest before a half-written selector is called a mistake. */
const restMs = 700;

/** A text box that marks a selector's mistakes, offers their fixes, and completes property names. */
@customElement('qs-selector')
export class SelectorBox extends LightElement {
  @property() label = '';
  @property() value = '';
  @property() placeholder = '';
  @property({ attribute: false }) names: string[] = [];
  @property({ attribute: false }) changed: (text: string) => void = () => undefined;
  @state() private completion: Completion | undefined;
  @state() private chosen = -1;
  @state() private typing: number | undefined;

  protected override render(): TemplateResult {
    const options = this.completion?.options.slice(0, 10) ?? [];
    const [problem] = this.typing === undefined && options.length === 0 ? checkSelector(this.value) : [];
    const { value } = this;
    return html`<input
        class="code"
        role="combobox"
        spellcheck="false"
        autocomplete="off"
        aria-label=${this.label}
        aria-autocomplete="list"
        aria-expanded=${String(options.length > 0)}
        aria-controls=${options.length > 0 ? 'completions' : nothing}
        aria-activedescendant=${options[this.chosen] ? `completion-${this.chosen}` : nothing}
        aria-invalid=${problem?.severity === 'error' ? 'true' : nothing}
        placeholder=${this.placeholder}
        .value=${live(value)}
        @input=${this.onInput}
        @keydown=${this.onKey}
        @blur=${() => (this.completion = undefined)}
      />
      ${
        options.length > 0
          ? html`<div id="completions" class="completions code" role="listbox" aria-label="Completions">
              ${options.map(
                ({ label }, index) =>
                  html`<div
                    id="completion-${index}"
                    role="option"
                    aria-selected=${String(index === this.chosen)}
                    @mousedown=${(event: Event) => this.accept(index, event)}
                  >
                    ${label}
                  </div>`,
              )}
            </div>`
          : nothing
      }
      ${
        problem
          ? html`<div class="problem ${problem.severity}" role="alert">
              ${icon(problem.severity)}
              <span>
                ${problem.end > problem.start ? html`<code>${value.slice(problem.start, problem.end).slice(0, 60)}</code>` : nothing}
                ${problem.message}
                ${
                  problem.fix === undefined
                    ? nothing
                    : html`<button type="button" class="link" @click=${() => this.replace(applyFix(value, problem))}>
                        Fix it
                      </button>`
                }
              </span>
            </div>`
          : nothing
      }`;
  }

  private get input(): HTMLInputElement | null {
    return this.querySelector('input');
  }

  private readonly onInput = (): void => {
    this.changed((this.value = this.input?.value ?? ''));
    const completion = this.complete();
    this.completion = completion.end > completion.start ? completion : undefined;
    clearTimeout(this.typing);
    this.typing = window.setTimeout(() => (this.typing = undefined), restMs);
  };

  private complete(): Completion {
    this.chosen = -1;
    return completeSelector(this.value, this.input?.selectionStart ?? this.value.length, this.names);
  }

  private readonly onKey = (event: KeyboardEvent): void => {
    const count = Math.min(10, this.completion?.options.length ?? 0);
    if (count === 0 && (event.key === 'ArrowDown' || (event.key === ' ' && event.ctrlKey)))
      this.completion = this.complete();
    else if (count === 0) return;
    else if (event.key === 'ArrowDown') this.chosen = (this.chosen + 1) % count;
    else if (event.key === 'ArrowUp') this.chosen = (Math.max(this.chosen, 0) + count - 1) % count;
    else if (event.key === 'Tab' || (event.key === 'Enter' && this.chosen >= 0))
      this.accept(Math.max(this.chosen, 0), event);
    else {
      if (event.key === 'Escape' || event.key === 'Enter') this.completion = undefined;
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  };

  private accept(index: number, event: Event): void {
    event.preventDefault();
    const option = this.completion?.options[index];
    if (!this.completion || !option) return;
    const head = this.value.slice(0, this.completion.start) + option.insert;
    this.replace(head + this.value.slice(this.completion.end), head.length);
  }

  private replace(text: string, caret = text.length): void {
    this.completion = undefined;
    this.changed((this.value = text));
    void this.updateComplete.then(() => {
      this.input?.focus();
      this.input?.setSelectionRange(caret, caret);
    });
  }
}
