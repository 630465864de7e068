/** Keeps a keyboard user's place on the page. */

let last: HTMLElement | undefined;

document.addEventListener('focusin', ({ target }) => {
  if (target instanceof HTMLElement && target !== document.body) last = target;
});
// A click on plain text takes the focus away on purpose.
document.addEventListener('pointerdown', () => (last = undefined), true);

/** Where the control that had the focus is gone, the content takes it, so that Tab need not start from the top. */
export function restoreFocus(): void {
  if (!last || !document.hasFocus() || document.activeElement !== document.body) return;
  (last.isConnected ? last : document.querySelector('main'))?.focus({ preventScroll: true });
}

// After a prompt or a modal, the editor gives the focus back to the page, but not to the control within it.
window.addEventListener('focus', () => setTimeout(restoreFocus));
