import { clip, revealControls } from '../../base/text';

const zeroWidthSpace = '\u200b';

/** For notifications, progress and input prompts, which turn `[text](target)` into a link. */
export function withoutLinks(text: string): string {
  return revealControls(clip(text, 2000), { keepLines: true }).replaceAll('](', `]${zeroWidthSpace}(`);
}

/** For picker rows, tree labels and the status bar, which turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return revealControls(clip(text, 500)).replaceAll('$(', `$${zeroWidthSpace}(`);
}
