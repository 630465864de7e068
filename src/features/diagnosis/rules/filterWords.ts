import { parseSelector } from '../../../model/selector/parse';
import { walk } from '../../../model/selector/syntax';
import { listOf } from '../../../base/text';

/** " on tenant and region", or nothing: what a filter tests, without the values that it tests for. */
export function testedNames(filter: string): string {
  const parsed = parseSelector(filter);
  if (!parsed.ok) return '';
  const names = new Set<string>();
  walk(parsed.selector.root, (node, parent) => {
    // A name on the right is most often a value that lacks its single quotes.
    if (node.kind === 'name' && !(parent?.kind === 'compare' && parent.right === node)) names.add(node.name);
  });
  return names.size > 0 ? ` on ${listOf([...names], 3)}` : '';
}
