import { invalid, overLimit } from '../../base/errors';
import { clip } from '../../base/text';
import { headerNamed } from './headers';
import { meaningMistakes } from './meaningMistakes';
import { parseSelector, type Parsed } from './parse';
import { spellingMistakes } from './spellingMistakes';
import { nodesOf, type Selector, type SelectorProblem } from './syntax';

/** What is wrong with a selector, from left to right. A blank one has no problems: it is no selector. */
export function checkSelector(text: string): SelectorProblem[] {
  return text.trim() === '' ? [] : problemsOf(text, parseSelector(text));
}

/** Refuses a selector that has an error, and a blank one, which a broker would take for every message. */
export function requireSelector(text: string): Selector {
  if (text.trim() === '') throw invalid('The selector is blank.');
  const parsed = parseSelector(text);
  if (!parsed.ok && parsed.overLimit) throw overLimit(parsed.problem.message);
  const errors = problemsOf(text, parsed).filter((problem) => problem.severity === 'error');
  const first = errors[0] ?? (parsed.ok ? undefined : parsed.problem);
  if (parsed.ok && !first) return parsed.selector;
  const where = first && `${clip(text.slice(first.start, first.end), 40)} (character ${first.start + 1})`;
  const mended = errors.every((error) => error.fix !== undefined) ? errors.reduceRight(applyFix, text) : text;
  const works = mended.length <= 300 && checkSelector(mended).every((problem) => problem.severity !== 'error');
  throw invalid(`The selector has a mistake at ${where}. ${first?.message}`, works ? `Try: ${mended}` : undefined);
}

/** The selector with one problem's fix in place. */
export function applyFix(text: string, { start, end, fix }: SelectorProblem): string {
  return fix === undefined ? text : text.slice(0, start) + fix + text.slice(end);
}

/** The names that it reads which are not headers, each once. */
export function propertiesOf(selector: Selector): string[] {
  const names = nodesOf(selector.root).flatMap((node) => (node.kind === 'name' ? node.name : []));
  return [...new Set(names)].filter((name) => !headerNamed(name));
}

/** Whether its answer reveals a property, a group id or the body, rather than only ids, times and sizes. */
export function readsContent(selector: Selector): boolean {
  const isContent = (name: string) => (headerNamed(name)?.key ?? 'groupId') === 'groupId';
  return nodesOf(selector.root).some((node) => node.kind === 'xpath' || (node.kind === 'name' && isContent(node.name)));
}

function problemsOf(text: string, parsed: Parsed): SelectorProblem[] {
  if (!parsed.ok && parsed.overLimit) return [parsed.problem];
  const spelling = spellingMistakes(text);
  if (spelling.length > 0) return spelling;
  return parsed.ok ? meaningMistakes(parsed.selector).sort((a, b) => a.start - b.start) : [parsed.problem];
}
