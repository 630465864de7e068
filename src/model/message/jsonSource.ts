import { createScanner, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { endOfJsonString } from '../body/formatJson';
import { didYouMean, nearest } from '../../base/suggest';
import { type ErrorKind, QueuescopeError, toQueuescopeError } from '../../base/errors';
import { clip, formatCount } from '../../base/text';

/** Brackets and braces. A typed value can take three of them for each of its own levels. */
export const maxJsonDepth = 400;
/** Characters in one message, which in a `.messages.jsonl` file is one line. */
export const maxMessageChars = 64 * 1024 * 1024;

/** Where text came from: a file and the line on which the text starts. */
export interface SourceLine {
  name: string;
  line: number;
}

/** An error apart from its file's name, for an editor. `span` counts from the start of the message's own text. */
export interface Location {
  line: number;
  problem: string;
  span?: { offset: number; length: number };
  /** The name that was probably meant. */
  meant?: string;
}

const locations = new WeakMap<QueuescopeError, Location>();

export function located(
  { name, line }: SourceLine,
  problem: string,
  kind: ErrorKind = 'invalid-input',
  span?: Location['span'],
): QueuescopeError {
  const error = new QueuescopeError(kind, `${name}, line ${line}: ${problem}`);
  locations.set(error, { line, problem, span });
  return error;
}

export function locationOf(error: QueuescopeError): Location | undefined {
  return locations.get(error);
}

export const tooLong = `the message is longer than the limit of ${formatCount(maxMessageChars)} characters (64 MiB).`;
export const tooDeep = `the nesting is deeper than the limit of ${maxJsonDepth}.`;

const syntaxProblems: Record<string, string> = {
  InvalidSymbol: 'a word or sign stands outside straight double quotes',
  InvalidNumberFormat: 'a number is malformed',
  PropertyNameExpected: 'a key in double quotes is missing',
  ValueExpected: 'a value is missing',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'more text follows the end of the message',
  UnexpectedEndOfComment: 'a comment is not closed',
  UnexpectedEndOfString: 'a string is not closed',
  InvalidUnicode: 'a \\u escape is malformed',
  InvalidEscapeCharacter: 'a backslash must be written \\\\',
  InvalidCharacter: 'a string holds a control character that is not escaped',
};

/** JSON with comments as a tree that still knows how each number was written and on which line each value stands. */
export class JsonSource {
  readonly root: Node;

  /** `place` is `null` for a command's argument, which has no lines and whose numbers were already doubles. */
  constructor(
    readonly text: string,
    readonly place: SourceLine | null,
  ) {
    if (text.length > maxMessageChars) throw this.errorAt(0, tooLong, 'limit');
    this.checkDepth();
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (first || !root) {
      const cause = (first && syntaxProblems[printParseErrorCode(first.error)]) ?? 'it cannot be read';
      throw this.errorAt(Math.min(first?.offset ?? 0, text.trimEnd().length), `this is not valid JSON: ${cause}.`);
    }
    this.root = root;
  }

  static of(argument: unknown): JsonSource {
    let text: string;
    try {
      text = JSON.stringify(argument ?? null, onlyJson);
    } catch (cause) {
      const reason = cause instanceof RangeError ? tooDeep : toQueuescopeError(cause).message.split('\n')[0];
      throw new QueuescopeError('invalid-input', `The message is not plain JSON data: ${reason}`, { cause });
    }
    return new JsonSource(text, null);
  }

  error(node: Node, problem: string, kind?: ErrorKind): QueuescopeError {
    const path: string[] = [];
    for (let at: Node | undefined = node; at; at = at.parent) {
      if (at.type === 'property') path.unshift(clip(String(at.children?.[0]?.value), 60));
      else if (at.parent?.type === 'array') path.unshift(String(at.parent.children?.indexOf(at)));
    }
    const subject = path.length ? `"${clip(path.join('.'), 200)}"` : 'a message';
    return this.errorAt(node.offset, `${subject} ${problem}`, kind, node.length);
  }

  written(node: Node): string {
    return this.text.slice(node.offset, node.offset + node.length);
  }

  /** The node's own tokens, without white space, comments or trailing commas. */
  compact(node: Node): string {
    const text = this.written(node);
    const scanner = createScanner(text, true);
    const tokens: string[] = [];
    for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
      const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
      if ((token === '}' || token === ']') && tokens.at(-1) === ',') tokens.pop();
      tokens.push(token);
    }
    return tokens.join('');
  }

  /** Refuses a repeated key, and any key outside `known` where that is given. */
  members(node: Node, known?: readonly string[]): Map<string, Node> {
    if (node.type !== 'object') throw this.error(node, 'must be an object.');
    const members = new Map<string, Node>();
    for (const { children: [key, value] = [] } of node.children ?? []) {
      if (!key || !value) continue;
      const name = key.value as string;
      if (members.has(name)) throw this.error(key, 'is given twice.');
      if (known && !known.includes(name)) throw this.unknownName(key, 'is an unknown key.', name, known);
      members.set(name, value);
    }
    return members;
  }

  unknownName(node: Node, problem: string, name: string, known: readonly string[]): QueuescopeError {
    const meant = nearest(name.slice(0, 60), known);
    const error = this.error(node, problem + (didYouMean(meant) || ` Use one of: ${known.join(', ')}.`));
    const location = locations.get(error);
    if (location) location.meant = meant;
    return error;
  }

  items(node: Node): Node[] {
    if (node.type !== 'array') throw this.error(node, 'must be a list.');
    return node.children ?? [];
  }

  private errorAt(offset: number, problem: string, kind: ErrorKind = 'invalid-input', length = 0): QueuescopeError {
    if (!this.place) return new QueuescopeError(kind, `In the message, ${problem}`);
    const line = this.place.line + (this.text.slice(0, offset).match(/\r\n?|\n/g)?.length ?? 0);
    return located({ ...this.place, line }, problem, kind, { offset, length });
  }

  /** The parser recurses, so depth is measured first. */
  private checkDepth(): void {
    const marks = /["[\]{}]|\/\/[^\r\n]*|\/\*[^]*?(?:\*\/|$)/g;
    for (let depth = 0, mark; (mark = marks.exec(this.text));) {
      if (mark[0] === '"') marks.lastIndex = Math.max(endOfJsonString(this.text, mark.index), 0) || this.text.length;
      else if (mark[0] === '}' || mark[0] === ']') depth--;
      else if (mark[0].length === 1 && ++depth > maxJsonDepth) throw this.errorAt(mark.index, tooDeep, 'limit');
    }
  }
}

/** `JSON.stringify` would quietly turn these into null, 0 or an object of their parts. */
function onlyJson(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const special = typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0));
  if (special && (key === 'double' || key === 'float')) return Object.is(value, -0) ? '-0' : String(value);
  if (typeof value === 'bigint' && (key === 'long' || key === 'ulong')) return String(value);
  const original = this[key];
  const opaque = ArrayBuffer.isView(original) || original instanceof Map || original instanceof Set;
  if ((special && value !== 0) || opaque || ['function', 'symbol', 'bigint'].includes(typeof value)) {
    throw new Error(`"${clip(key, 60)}" has no form in JSON.`);
  }
  return value;
}
