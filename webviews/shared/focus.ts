/**
 * After a prompt or a modal, the editor gives the focus back to the page, but not to the control that opened it. The
 * next Tab returns there. Taking the focus any sooner could snatch it from a second prompt, whose Enter would then
 * press the control again.
 */

let last: HTMLElement | undefined;

document.addEventListener('focusin', ({ target }) => {
  if (target instanceof HTMLElement && target !== document.body) last = target;
});
// A click on plain text moves the user's place on purpose.
document.addEventListener('pointerdown', () => (last = undefined), true);
document.addEventListener('keydown', (event) => {
  if (event.key !== 'Tab' || event.ctrlKey || document.activeElement !== document.body || !last?.isConnected) return;
  last.focus();
  if (document.activeElement !== document.body) event.preventDefault();
});
