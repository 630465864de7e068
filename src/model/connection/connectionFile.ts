import {
  type Node,
  type ParseError,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { toQueuescopeError } from '../../base/errors';
import { decodeTextFile } from '../../base/textFile';
import { type Declarations, readDeclarations, withConsequence } from './declarations';
import type { Mistake, KeyPath } from './mistakes';

/** Both count from 0. */
export interface Position {
  line: number;
  character: number;
}

export interface Problem {
  message: string;
  severity: 'error' | 'warning';
  start: Position;
  end: Position;
}

export interface ConnectionFile extends Declarations {
  problems: Problem[];
}

interface Span {
  offset: number;
  length: number;
}

const syntaxMessages: Record<string, string> = {
  CommaExpected: 'A comma is missing before this.',
  ColonExpected: 'A colon is missing before this.',
  PropertyNameExpected: 'A key in double quotes is expected here.',
  ValueExpected: 'A value is expected here.',
  CloseBraceExpected: 'A closing } is missing.',
  CloseBracketExpected: 'A closing ] is missing.',
  EndOfFileExpected: 'The file should end before this.',
  UnexpectedEndOfString: 'This text has no closing quote.',
  UnexpectedEndOfComment: 'This comment is never closed.',
  InvalidEscapeCharacter: 'Write a backslash as \\\\, or use / in a path.',
  InvalidSymbol: 'This is not valid JSON. Text goes in straight double quotes.',
};

const contains = (outer: Span, offset: number) => outer.offset <= offset && offset < outer.offset + outer.length;

/** The parser recovers from an error inside one entry. After a lost bracket, no part can be taken to be whole. */
function syntaxMistake({ error, offset }: ParseError, root: Node | undefined): Mistake {
  const code = printParseErrorCode(error);
  const entries = (root && findNodeAtLocation(root, ['connections'])?.children) ?? [];
  const index = /^Close|Comment/.test(code) ? -1 : entries.findIndex((entry) => contains(entry, offset));
  return {
    path: index < 0 ? [] : ['connections', index],
    message: syntaxMessages[code] ?? 'This is not valid JSON.',
    // The parser reads on past a missing comma and loses nothing.
    effect: code === 'CommaExpected' ? 'none' : 'closed',
  };
}

function repeatedKeys(node: Node, path: KeyPath): [Mistake, Span][] {
  const children = node.children ?? [];
  if (node.type === 'array') return children.flatMap((child, index) => repeatedKeys(child, [...path, index]));
  const seen = new Set<string>();
  return children.flatMap(({ children: [key, value] = [] }): [Mistake, Span][] => {
    if (!key || !value) return [];
    const name = String(key.value);
    if (seen.has(name))
      return [[{ path: [...path, name], message: `"${name}" is given twice.`, effect: 'closed' }, key]];
    seen.add(name);
    return repeatedKeys(value, [...path, name]);
  });
}

/** For a key that is missing, the opening brace of the object that lacks it. */
function spanOf(root: Node | undefined, { path, onKey }: Mistake): Span {
  const node = root && findNodeAtLocation(root, path);
  if (!node)
    return path.length > 0
      ? spanOf(root, { path: path.slice(0, -1), message: '', effect: 'none' })
      : { offset: 0, length: 1 };
  if (onKey) return node.parent?.children?.[0] ?? node;
  return node.children ? { offset: node.offset, length: 1 } : node;
}

function positionAt(text: string, offset: number): Position {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return { line: lines.length - 1, character: lines.at(-1)?.length ?? 0 };
}

function readText(text: string): ConnectionFile {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const spans = new Map<Mistake, Span>([
    ...errors.map((error): [Mistake, Span] => [syntaxMistake(error, root), error]),
    ...(root ? repeatedKeys(root, []) : []),
  ]);
  const declarations = readDeclarations(root ? getNodeValue(root) : {}, 'shared', [...spans.keys()]);
  const problems = declarations.mistakes.map((mistake): Problem => {
    const { offset, length } = spans.get(mistake) ?? spanOf(root, mistake);
    return {
      message: withConsequence(mistake),
      severity: mistake.effect === 'closed' || spans.has(mistake) ? 'error' : 'warning',
      start: positionAt(text, offset),
      end: positionAt(text, offset + length),
    };
  });
  // One typo causes several errors from the parser, and the first is the one that explains it.
  const syntaxLines = problems.slice(0, errors.length).map(({ start }) => start.line);
  const isEcho = ({ start }: Problem, index: number) => syntaxLines.slice(0, index).includes(start.line);
  return { ...declarations, problems: problems.filter((problem, index) => !isEcho(problem, index)) };
}

/** A file that supplies nothing, with the reason at its top. */
export function unreadableFile(error: unknown): ConnectionFile {
  const top = { line: 0, character: 0 };
  const problem: Problem = { message: toQueuescopeError(error).message, severity: 'error', start: top, end: top };
  return { ...readDeclarations({}, 'shared'), problems: [problem] };
}

/** Never throws: whatever is wrong is among the problems. */
export function readConnectionFile(bytes: Uint8Array): ConnectionFile {
  try {
    return readText(decodeTextFile(bytes));
  } catch (error) {
    return unreadableFile(error);
  }
}
