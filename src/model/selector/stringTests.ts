import { childrenOf, type Expression, type Selector, type Span, walk } from './syntax';

export interface StringTest {
  name: string;
  values: string[];
  isNegated: boolean;
}

/** Where a node compares one name with strings alone, by `=`, `<>` or IN. */
export function equalityTest(node: Expression): StringTest | null {
  const isEquality = node.kind === 'compare' && (node.operator === '=' || node.operator === '<>');
  if (!isEquality && !(node.kind === 'in' && node.operand.kind === 'name')) return null;
  const parts = childrenOf(node);
  const values = parts.flatMap((part) => (part.kind === 'string' ? part.value : []));
  const name = parts.find((part) => part.kind === 'name')?.name;
  const isNegated = node.kind === 'in' ? node.negated : node.kind === 'compare' && node.operator === '<>';
  return name !== undefined && values.length === parts.length - 1 ? { name, values, isNegated } : null;
}

/** The selector's text, with each such test replaced by what `rewrite` gives. */
export function rewriteStringTests(
  { root, text: typed }: Selector,
  rewrite: (test: StringTest, written: string) => string,
): string {
  const edits: (Span & { text: string })[] = [];
  walk(root, (node) => {
    const { start, end } = node;
    const test = equalityTest(node);
    if (test) edits.push({ start, end, text: rewrite(test, typed.slice(start, end)) });
  });
  return edits.reduceRight((all, { start, end, text }) => all.slice(0, start) + text + all.slice(end), typed);
}
