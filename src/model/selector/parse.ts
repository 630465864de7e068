import { clip } from '../../base/text';
import { isCondition, outerSpan, problemAt } from './syntax';
import type { Arithmetic, Comparison, Expression, Selector, SelectorProblem, Span, Text } from './syntax';
import { isToken, readOptions, tokenize, type Token } from './tokens';

export const maxSelectorBytes = 64 * 1024;
export const maxSelectorDepth = 200;

/** `overLimit` tells a selector that is too big from one that is wrong. */
export type Parsed = { ok: true; selector: Selector } | { ok: false; problem: SelectorProblem; overLimit: boolean };

/** Reads a selector by the broker's grammar, quirks included. Whether it makes sense is for `checkSelector`. */
export function parseSelector(text: string): Parsed {
  try {
    if (text.length > maxSelectorBytes || new TextEncoder().encode(text).length > maxSelectorBytes) {
      throw new Refusal({ start: 0, end: text.length }, 'The selector is longer than 64 kB.', undefined, true);
    }
    const root = new Parser(text).selector();
    return { ok: true, selector: { text, root, convertStrings: readOptions(text).convertStrings } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ok: false, problem: problemAt('error', error.span, error.message, error.fix), overLimit: error.overLimit };
  }
}

class Refusal extends Error {
  constructor(
    readonly span: Span,
    message: string,
    readonly fix?: string,
    readonly overLimit = false,
  ) {
    super(message);
  }
}

class Parser {
  private readonly tokens: Token[];
  private at = 0;
  private depth = 0;
  private chained = 0;

  constructor(private readonly text: string) {
    this.tokens = tokenize(text);
  }

  selector(): Expression {
    const root = this.or();
    if (isToken(this.next, ')')) throw new Refusal(this.next, 'This parenthesis closes nothing.', '');
    if (this.next.kind !== 'end') throw this.expected(isCondition(root) ? 'AND or OR' : 'an operator such as =');
    return this.condition(root);
  }

  private or(): Expression {
    return this.junction('or', () => this.junction('and', () => this.equality()));
  }

  private junction(kind: 'and' | 'or', operand: () => Expression): Expression {
    const { start } = this.next;
    const first = operand();
    const operands = [first];
    while (this.take(kind.toUpperCase())) operands.push(operand());
    if (operands.length === 1) return first;
    return { kind, operands: operands.map((each) => this.condition(each)), ...this.from(start) };
  }

  private equality(): Expression {
    const { start } = this.next;
    let left = this.comparison();
    for (let links = 0; isToken(this.next, '=', '<>', 'IS'); links++) {
      if (links > 0) this.limit(++this.chained);
      const operator = this.advance().value;
      if (operator === 'IS') {
        const negated = this.take('NOT');
        if (!this.take('NULL')) throw this.expected('NULL (IS only tests for a missing value; = compares)');
        left = { kind: 'is-null', operand: left, negated, ...this.from(start) };
      } else {
        const right = this.comparison();
        left = { kind: 'compare', operator: operator as Comparison, left, right, ...this.from(start) };
      }
    }
    return left;
  }

  private comparison(): Expression {
    const { start } = this.next;
    let operand = this.sum();
    for (let links = 0; isToken(this.next, '<', '<=', '>', '>=', 'NOT', 'LIKE', 'BETWEEN', 'IN'); links++) {
      if (links > 0) this.limit(++this.chained);
      operand = this.test(operand, start);
    }
    return operand;
  }

  private test(operand: Expression, start: number): Expression {
    const negated = this.take('NOT');
    if (this.take('LIKE')) {
      const pattern = this.string();
      const escape = this.take('ESCAPE') ? this.string() : null;
      if (escape && escape.value.length !== 1) throw new Refusal(escape, 'ESCAPE takes exactly one character.');
      return { kind: 'like', operand, pattern, escape: escape?.value ?? null, negated, ...this.from(start) };
    }
    if (this.take('BETWEEN')) {
      const low = this.sum();
      if (!this.take('AND')) throw this.expected('AND and the upper bound');
      return { kind: 'between', operand, low, high: this.sum(), negated, ...this.from(start) };
    }
    if (this.take('IN')) {
      if (!this.take('(')) throw this.expected("a list such as ('a', 'b')");
      const items = [this.unary()];
      while (this.take(',')) items.push(this.unary());
      if (!this.take(')')) throw this.expected('a comma or a closing parenthesis');
      return { kind: 'in', operand, items, negated, ...this.from(start) };
    }
    if (negated) throw this.expected('LIKE, IN or BETWEEN');
    const operator = this.advance().value as Comparison;
    return { kind: 'compare', operator, left: operand, right: this.sum(), ...this.from(start) };
  }

  private sum(): Expression {
    return this.arithmetic(['+', '-'], () => this.arithmetic(['*', '/', '%'], () => this.unary()));
  }

  private arithmetic(operators: Arithmetic[], operand: () => Expression): Expression {
    const { start } = this.next;
    const first = operand();
    const rest = [];
    while (isToken(this.next, ...operators)) {
      rest.push({ operator: this.advance().value as Arithmetic, operand: operand() });
    }
    return rest.length === 0 ? first : { kind: 'arithmetic', first, rest, ...this.from(start) };
  }

  /** NOT binds as tightly as a minus sign here, unlike in SQL. */
  private unary(): Expression {
    const { start } = this.next;
    if (this.take('XPATH') || this.take('XQUERY')) {
      this.string();
      return { kind: 'xpath', ...this.from(start) };
    }
    if (!isToken(this.next, '+', '-', 'NOT', '(')) return this.value();
    this.limit(++this.depth);
    const opener = this.advance();
    const operand = opener.value === '(' ? this.or() : this.unary();
    this.depth--;
    if (opener.value === '-') return { kind: 'negate', operand, ...this.from(start) };
    if (opener.value === 'NOT') return { kind: 'not', operand: this.condition(operand), ...this.from(start) };
    if (opener.value === '(' && !this.take(')')) {
      if (this.next.kind === 'end') throw new Refusal(opener, 'This parenthesis is never closed.');
      throw this.expected('an operator or a closing parenthesis');
    }
    return { ...operand, outer: this.from(start) };
  }

  private value(): Expression {
    const { kind, value, start, end } = this.next;
    if (kind === 'string') return this.string();
    if (kind === 'number') return this.number();
    if (this.take('NULL')) return { kind: 'null', start, end };
    if (this.take('TRUE') || this.take('FALSE')) return { kind: 'boolean', value: value === 'TRUE', start, end };
    if (kind !== 'name' && kind !== 'quoted') throw this.expected('a property or a value');
    this.advance();
    return { kind: 'name', name: value, quoted: kind === 'quoted', start, end };
  }

  private number(): Expression {
    const token = this.advance();
    const { value, start, end } = token;
    if (/^0x/i.test(value)) return { kind: 'integer', value: BigInt(value), start, end };
    if (/[.e]/i.test(value)) return { kind: 'double', value: Number(value), start, end };
    const digits = value.replace(/l$/i, '');
    if (!value.startsWith('0')) return { kind: 'integer', value: BigInt(digits), start, end };
    if (/^[0-7]+$/.test(value)) return { kind: 'integer', value: BigInt(`0o${value}`), start, end };
    throw new Refusal(token, 'A number that starts with 0 is octal, and this is not one.', String(BigInt(digits)));
  }

  private string(): Text {
    if (this.next.kind !== 'string') throw this.expected('text in single quotes');
    const { value, start, end } = this.advance();
    return { kind: 'string', value, start, end };
  }

  private condition(node: Expression): Expression {
    if (isCondition(node) || node.kind === 'name') return node;
    throw new Refusal(
      outerSpan(node),
      "This is a value, not a condition. A selector tests headers and properties, as in tenant = 'acme'.",
    );
  }

  private limit(depth: number): void {
    if (depth <= maxSelectorDepth) return;
    throw new Refusal(this.next, `The selector is nested more than ${maxSelectorDepth} deep.`, undefined, true);
  }

  private expected(what: string): Refusal {
    const { kind, start, end } = this.next;
    if (kind === 'unclosed') {
      const fix = this.text.slice(start) + this.text.charAt(start);
      return new Refusal(this.next, 'This quote is never closed. A quote inside quotes is written twice.', fix);
    }
    if (kind === 'end') return new Refusal(this.tokens[this.at - 1] ?? this.next, `Expected ${what} after this.`);
    return new Refusal(this.next, `Expected ${what}, but found ${clip(this.text.slice(start, end), 40)}.`);
  }

  private get next(): Token {
    return this.tokens[this.at] ?? { kind: 'end', value: '', start: this.text.length, end: this.text.length };
  }

  private advance(): Token {
    const token = this.next;
    this.at++;
    return token;
  }

  private take(value: string): boolean {
    const found = isToken(this.next, value);
    if (found) this.at++;
    return found;
  }

  private from(start: number): Span {
    return { start, end: this.tokens[this.at - 1]?.end ?? start };
  }
}
