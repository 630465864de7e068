import { headerBeside, headerNameMistake, headerValueMistake } from './headerMistakes';
import { headerNamed } from './headers';
import { identifier, stringLiteral } from './literal';
import { isCondition, outerSpan, problemAt, walk } from './syntax';
import type { Expression, Selector, SelectorProblem } from './syntax';

interface NodeContext {
  node: Expression;
  parent: Expression | undefined;
  selector: Selector;
  /** An expression as it was typed. */
  source: (node: Expression) => string;
}

type Rule = (place: NodeContext) => SelectorProblem | undefined;

/** What parses, but the broker would refuse or would read otherwise than it was meant. */
export function meaningMistakes(selector: Selector): SelectorProblem[] {
  const problems: SelectorProblem[] = [];
  const source = (node: Expression) => selector.text.slice(outerSpan(node).start, outerSpan(node).end);
  const inOrder = Object.values(rules);
  let explained = 0;
  walk(selector.root, (node, parent) => {
    if (node.start < explained) return;
    for (const rule of inOrder) {
      const problem = rule({ node, parent, selector, source });
      if (!problem) continue;
      problems.push(problem);
      if (problem.severity === 'error' && problem.start <= node.start) explained = problem.end;
      return;
    }
  });
  return problems;
}

/** What a test such as `=`, LIKE or IS NULL is applied to. */
function subjectOf(node: Expression): Expression | undefined {
  if (node.kind === 'compare') return node.left;
  return ['is-null', 'between', 'in', 'like'].includes(node.kind) && 'operand' in node ? node.operand : undefined;
}

const isEquality = (node: Expression): node is Expression & { kind: 'compare' } =>
  node.kind === 'compare' && (node.operator === '=' || node.operator === '<>');

function oneByOne(node: Expression & { kind: 'in' }, source: NodeContext['source']): string {
  const tests = node.items.map((item) => `${source(node.operand)} ${node.negated ? '<>' : '='} ${source(item)}`);
  return `(${tests.join(node.negated ? ' AND ' : ' OR ')})`;
}

/** Tried in this order. The first that finds something speaks for the node. */
const rules: Record<string, Rule> = {
  tightNot({ node, selector }) {
    const subject = subjectOf(node);
    const first = subject?.kind === 'arithmetic' && !subject.outer ? subject.first : subject;
    if (first?.kind !== 'not' || first.outer) return undefined;
    const fix = `NOT (${selector.text.slice(outerSpan(first.operand).start, node.end)})`;
    return problemAt('error', node, 'NOT applies only to the name right after it. Put the test in parentheses.', fix);
  },

  chainedTest({ node }) {
    const subject = subjectOf(node);
    if (!subject || subject.outer || !subjectOf(subject)) return undefined;
    return problemAt('error', node, 'Comparisons cannot be chained. Join them with AND, or use BETWEEN.');
  },

  equalsNull({ node, source }) {
    if (!isEquality(node) || (node.left.kind !== 'null' && node.right.kind !== 'null')) return undefined;
    const other = node.left.kind === 'null' ? node.right : node.left;
    const fix = `${source(other)} IS ${node.operator === '<>' ? 'NOT ' : ''}NULL`;
    return problemAt('error', node, 'Nothing equals NULL. A missing value is tested with IS NULL.', fix);
  },

  quotedSubject({ node }) {
    const subject = subjectOf(node);
    if (subject?.kind !== 'string') return undefined;
    if (node.kind === 'compare' && (node.right.kind === 'name' || node.right.kind === 'arithmetic')) return undefined;
    const message = 'Single quotes make this a text, so no property is tested. A name goes bare or in double quotes.';
    return problemAt('error', subject, message, identifier(subject.value));
  },

  numberAgainstText({ node, selector, source }) {
    const subject = subjectOf(node);
    if (subject?.kind !== 'arithmetic' || subject.rest.every((step) => step.operator === '+')) return undefined;
    const withText = node.kind === 'compare' && node.right.kind === 'string' && !selector.convertStrings;
    const looksLikeName = /^[a-z_$][\w$-]*$/i.test(source(subject));
    const isError = withText || node.kind === 'like' || node.kind === 'in';
    if (!looksLikeName) {
      return isError ? problemAt('error', subject, 'This gives a number, which never matches a text.') : undefined;
    }
    const message = 'This reads as a subtraction. A name with a hyphen goes in double quotes.';
    return problemAt(isError ? 'error' : 'warning', subject, message, identifier(source(subject)));
  },

  listOfNonText({ node, source }) {
    if (node.kind !== 'in') return undefined;
    if (node.operand.kind !== 'name') return problemAt('error', node.operand, 'IN tests a single property or header.');
    const odd = node.items.find((item) => item.kind !== 'string' || item.outer);
    if (!odd) return undefined;
    if (odd.kind === 'name') return problemAt('error', odd, 'Text goes in single quotes.', stringLiteral(odd.name));
    return problemAt('error', node, 'IN takes only text. Compare other values one by one.', oneByOne(node, source));
  },

  /** AMQP links rewrite these two wherever they stand. Only after = and <> is there another way to spell them. */
  deliveryModeElsewhere({ node, parent, source }) {
    if (node.kind !== 'string' || !/'(NON_)?PERSISTENT'/.test(source(node))) return undefined;
    if ((parent?.kind !== 'in' && parent?.kind !== 'like') || headerBeside(node, parent)?.key === 'durable') return;
    const message = `The broker takes ${source(node)} in a list or pattern for a delivery mode. Compare with = instead.`;
    const fix =
      parent.kind === 'in'
        ? oneByOne(parent, source)
        : `${source(parent.operand)} ${parent.negated ? '<>' : '='} ${source(node)}`;
    return problemAt('error', parent, message, fix);
  },

  headerName: ({ node }) => (node.kind === 'name' ? headerNameMistake(node) : undefined),
  headerValue: ({ node, parent, selector }) => headerValueMistake(node, parent, selector),

  unorderedValue({ node, parent }) {
    const ordered = parent?.kind === 'between' || (parent?.kind === 'compare' && !isEquality(parent));
    if (!ordered || (node.kind !== 'string' && !isCondition(node))) return undefined;
    const fix = node.kind === 'string' && /^-?[1-9]\d*(\.\d+)?$/.test(node.value) ? node.value : undefined;
    return problemAt('error', node, 'Only numbers can be compared with <, > and BETWEEN.', fix);
  },

  booleanAgainstValue: ({ node }) =>
    isEquality(node) && node.left.kind === 'boolean' && ['string', 'integer', 'double'].includes(node.right.kind)
      ? problemAt('error', node, 'TRUE and FALSE cannot be compared with a text or a number.')
      : undefined,

  hugeNumber({ node, parent, source }) {
    if (node.kind !== 'integer') return undefined;
    const negatedDecimal = parent?.kind === 'negate' && !source(node).startsWith('0');
    if (node.value < 2n ** 63n + (negatedDecimal ? 1n : 0n)) return undefined;
    return problemAt('error', node, 'This number does not fit in 64 bits. Text goes in single quotes.');
  },

  emptyRange({ node, source }) {
    if (node.kind !== 'between' || node.low.kind !== 'integer' || node.high.kind !== 'integer') return undefined;
    if (node.low.value <= node.high.value) return undefined;
    const span = { start: outerSpan(node.low).start, end: node.end };
    const fix = `${source(node.high)} AND ${source(node.low)}`;
    return problemAt('error', span, 'BETWEEN takes the lower bound first.', fix);
  },

  bareWord({ node, parent }) {
    if (node.kind !== 'name') return undefined;
    const header = headerNamed(node.name);
    if (parent === undefined || ['and', 'or', 'not'].includes(parent.kind)) {
      if (header) return problemAt('error', node, `${node.name} is not true or false. Compare it with a value.`);
      if (parent) return undefined;
      const message = `This selects messages whose property ${node.name} is TRUE. A selector does not search for text.`;
      return problemAt('warning', node, message);
    }
    if (!isEquality(parent) || parent.right !== node || parent.left.kind !== 'name' || header || node.outer) return;
    const message = `This compares with a property named ${node.name}. Text goes in single quotes.`;
    const severity = headerBeside(node, parent)?.key === 'durable' ? 'error' : 'warning';
    return problemAt(severity, node, message, stringLiteral(node.name));
  },

  shellWildcard({ node, parent }) {
    if (node.kind !== 'string' || parent?.kind !== 'like' || node !== parent.pattern) return undefined;
    if (!node.value.includes('*') || node.value.includes('%')) return undefined;
    const message = 'In LIKE, * is just an asterisk: % stands for any characters.';
    return problemAt('warning', node, message, stringLiteral(node.value.replace(/\.?\*/g, '%')));
  },
};
