/** A stretch of a selector's text, in UTF-16 units, without its end. */
export interface Span {
  start: number;
  end: number;
}

export interface SelectorProblem extends Span {
  severity: 'error' | 'warning';
  message: string;
  /** What to put in place of the text from `start` to `end`. */
  fix?: string;
}

export type Comparison = '=' | '<>' | '<' | '<=' | '>' | '>=';
export type Arithmetic = '+' | '-' | '*' | '/' | '%';

type Node =
  | { kind: 'string'; value: string }
  | { kind: 'integer'; value: bigint }
  | { kind: 'double'; value: number }
  | { kind: 'boolean'; value: boolean }
  | { kind: 'null' }
  | { kind: 'name'; name: string; quoted: boolean }
  | { kind: 'not' | 'negate'; operand: Expression }
  /** Chains are lists, so that thousands of terms do not make a deep tree. */
  | { kind: 'and' | 'or'; operands: Expression[] }
  | { kind: 'arithmetic'; first: Expression; rest: { operator: Arithmetic; operand: Expression }[] }
  | { kind: 'compare'; operator: Comparison; left: Expression; right: Expression }
  | { kind: 'is-null'; operand: Expression; negated: boolean }
  | { kind: 'between'; operand: Expression; low: Expression; high: Expression; negated: boolean }
  | { kind: 'in'; operand: Expression; items: Expression[]; negated: boolean }
  | { kind: 'like'; operand: Expression; pattern: Text; escape: string | null; negated: boolean }
  | { kind: 'xpath' };

/** `outer` is the span with the parentheses around it, where there are any. */
export type Expression = Node & Span & { outer?: Span };
export type Text = { kind: 'string'; value: string } & Span;
export type Name = Expression & { kind: 'name' };

export interface Selector {
  text: string;
  root: Expression;
  /** Whether strings are compared with numbers as numbers. */
  convertStrings: boolean;
}

export function childrenOf(node: Expression): Expression[] {
  switch (node.kind) {
    case 'not':
    case 'negate':
    case 'is-null':
      return [node.operand];
    case 'and':
    case 'or':
      return node.operands;
    case 'arithmetic':
      return [node.first, ...node.rest.map((step) => step.operand)];
    case 'compare':
      return [node.left, node.right];
    case 'between':
      return [node.operand, node.low, node.high];
    case 'in':
      return [node.operand, ...node.items];
    case 'like':
      return [node.operand, node.pattern];
    default:
      return [];
  }
}

/** Visits every node, parents first and left to right. */
export function walk(node: Expression, visit: (node: Expression, parent?: Expression) => void, parent?: Expression) {
  visit(node, parent);
  for (const child of childrenOf(node)) walk(child, visit, node);
}

export function nodesOf(root: Expression): Expression[] {
  const nodes: Expression[] = [];
  walk(root, (node) => nodes.push(node));
  return nodes;
}

/** Whether it yields true or false by its form alone. */
export function isCondition(node: Expression): boolean {
  return !['string', 'integer', 'double', 'name', 'negate', 'arithmetic'].includes(node.kind);
}

export function outerSpan(node: Expression): Span {
  return node.outer ?? { start: node.start, end: node.end };
}

type Severity = SelectorProblem['severity'];

export function problemAt(severity: Severity, { start, end }: Span, message: string, fix?: string): SelectorProblem {
  return { severity, message, start, end, ...(fix === undefined ? {} : { fix }) };
}
