import { LitElement } from 'lit';

/** Draws into the page itself, so that one style sheet and one icon font serve every element. */
export class LightElement extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}
