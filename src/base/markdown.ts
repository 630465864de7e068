import { clip, revealControls } from './text';

/** Text from brokers and users must not become links, markup or table cells in a ticket. */
export function markdownText(text = ''): string {
  return revealControls(clip(text, 1000))
    .replace(/[\\`*_[\]<>|~&$@#]/g, '\\$&')
    .replace(/:(?=\/\/)|(?<=\bwww)\./gi, '\\$&');
}

export function markdownTable(head: string[], rows: (string | undefined)[][]): string {
  return [head, head.map(() => '---'), ...rows.map((row) => row.map(markdownText))]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
