import { like } from './like';
import { valueNamed, type Candidate } from './messageValues';
import { nativeText } from './native';
import { parseSelector } from './parse';
import { nodesOf, type Comparison, type Expression, type Selector } from './syntax';
import { calculate, compare, EvaluationFailure, known, negate, Undecidable, wholeNumber, type Value } from './values';

/** `why` completes "This cannot be told, because ...". It names properties, never their values. */
export type Match = { matches: boolean } | { matches: null; why: string };

/** Tests a selector as a user typed it, JMS header names and all. */
export function evaluateSelector(selector: Selector, message: Candidate): Match {
  return evaluateFilter(nativeText(selector), message);
}

/** Tests the filter of a queue, divert or consumer as the broker holds it. There, JMSPriority is just a property. */
export function evaluateFilter(filter: string | null, message: Candidate): Match {
  if (filter === null || filter.trim() === '') return { matches: true };
  const parsed = parseSelector(filter);
  if (!parsed.ok) return { matches: null, why: parsed.overLimit ? 'it is too large to test' : 'it could not be read' };
  const evaluation = new Evaluation(message, parsed.selector.convertStrings);
  const results = evaluation.results(parsed.selector.root, true);
  if (results.has(true) && results.size > 1) return { matches: null, why: evaluation.doubt };
  return { matches: results.has(true) };
}

type Truth = boolean | null;
/** Every result that a condition may have: more than one where something is not known. */
type Results = Set<Truth | 'failure'>;

const not = (truth: Truth): Truth => (truth === null ? null : !truth);

class Evaluation {
  doubt = '';

  constructor(
    private readonly message: Candidate,
    private readonly convertStrings: boolean,
  ) {}

  /** At the top, outside any NOT, the broker takes null for false at once, and so skips what might fail after it. */
  results(node: Expression, top: boolean): Results {
    const step = (operator: Comparison, left: Expression, right: Expression) => () =>
      this.results({ kind: 'compare', operator, left, right, start: node.start, end: node.end }, top);
    switch (node.kind) {
      case 'and':
      case 'or': {
        const operands = node.operands.map((operand) => () => this.results(operand, top));
        return junction(node.kind, operands, top);
      }
      case 'between':
        return node.negated
          ? junction('or', [step('<', node.operand, node.low), step('>', node.operand, node.high)], top)
          : junction('and', [step('>=', node.operand, node.low), step('<=', node.operand, node.high)], top);
      case 'not':
        return new Set([...this.results(node.operand, false)].map((each) => (each === 'failure' ? each : not(each))));
      default:
        try {
          return new Set([this.test(node)]);
        } catch (error) {
          if (error instanceof EvaluationFailure) return new Set(['failure']);
          if (!(error instanceof Undecidable)) throw error;
          this.doubt ||= error.message;
          const canFail = nodesOf(node).some(({ kind }) => kind === 'arithmetic' || kind === 'negate');
          return new Set(canFail ? [true, false, null, 'failure'] : [true, false, null]);
        }
    }
  }

  private test(node: Expression): Truth {
    switch (node.kind) {
      case 'xpath':
        throw new Undecidable('it looks into the body with XPATH');
      case 'is-null':
        return (this.value(node.operand) === null) !== node.negated;
      case 'compare':
        if (node.operator === '=') return this.equal(node.left, node.right);
        if (node.operator === '<>') return not(this.equal(node.left, node.right));
        return this.ordered(node.left, node.operator, node.right);
      case 'in': {
        const value = this.knownValue(node.operand);
        if (value?.type !== 'string') return null;
        return node.items.some((item) => item.kind === 'string' && item.value === value.value) !== node.negated;
      }
      case 'like': {
        const value = this.knownValue(node.operand);
        const fits = value?.type === 'string' && like(value.value, node.pattern.value, node.escape);
        return value && fits !== node.negated;
      }
      default: {
        const value = this.knownValue(node);
        return value && value.type === 'boolean' && value.value;
      }
    }
  }

  /** Unlike in SQL, two missing values are equal, and one that is missing on the right is merely different. */
  private equal(leftNode: Expression, rightNode: Expression): Truth {
    const [left, right] = [this.value(leftNode), this.value(rightNode)];
    if (left === null) return right === null ? true : null;
    return right !== null && compare(left, right, this.convertStrings) === 0;
  }

  private ordered(leftNode: Expression, operator: Exclude<Comparison, '=' | '<>'>, rightNode: Expression): Truth {
    const operand = (node: Expression) => {
      const value = this.value(node);
      if (value?.type === 'binary') throw new EvaluationFailure();
      return value;
    };
    const left = operand(leftNode);
    const right = left && operand(rightNode);
    if (!left || !right) return null;
    const order = compare(left, right, this.convertStrings);
    return order !== null && { '<': order < 0, '<=': order <= 0, '>': order > 0, '>=': order >= 0 }[operator];
  }

  private knownValue(node: Expression): Value | null {
    const value = this.value(node);
    return value && known(value);
  }

  private value(node: Expression): Value | null {
    switch (node.kind) {
      case 'null':
        return null;
      case 'string':
        return { type: 'string', value: node.value };
      case 'boolean':
        return { type: 'boolean', value: node.value };
      case 'double':
        return { type: 'double', value: node.value };
      case 'integer':
        return wholeNumber(node.value);
      case 'name':
        return valueNamed(node.name, this.message);
      case 'negate': {
        if (node.operand.kind === 'integer' && node.operand.value === 2n ** 63n) return wholeNumber(-(2n ** 63n));
        const value = this.value(node.operand);
        return value && negate(value);
      }
      case 'arithmetic':
        return node.rest.reduce((left, { operator, operand }) => {
          const right = left && this.value(operand);
          return left && right && calculate(left, operator, right, this.convertStrings);
        }, this.value(node.first));
      default: {
        const [only = null, ...others] = this.results(node, false);
        if (others.length > 0) throw new Undecidable(this.doubt);
        if (only === 'failure') throw new EvaluationFailure();
        return only === null ? null : { type: 'boolean', value: only };
      }
    }
  }
}

/** From left to right, stopping at the first operand that settles it or fails. */
function junction(kind: 'and' | 'or', operands: (() => Results)[], nullIsFalse: boolean): Results {
  const settles = kind === 'or';
  const ended: Results = new Set();
  let going = new Set<Truth>([!settles]);
  for (const operand of operands) {
    const next = new Set<Truth>();
    for (const each of operand()) {
      const result = each === null && nullIsFalse ? false : each;
      if (result === 'failure' || result === settles) ended.add(result);
      else for (const sofar of going) next.add(result === null ? null : sofar);
    }
    going = next;
    if (going.size === 0) break;
  }
  return new Set([...ended, ...going]);
}
