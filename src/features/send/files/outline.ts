import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { toQueuescopeError } from '../../../base/errors';
import { encodedFormats, type BodyEncoding } from '../../../model/message/bodyEncoding';
import { locationOf } from '../../../model/message/jsonSource';
import { parseMessageText, type ParsedMessage } from '../../../model/message/readMessage';
import { RecordSplitter } from './recordSplitter';

export interface JsonRange {
  offset: number;
  length: number;
}

/** One message of an open file. */
export interface OutlinedMessage {
  offset: number;
  text: string;
  /** Absent where it has a mistake. */
  message?: ParsedMessage;
}

export interface Outline {
  messages: OutlinedMessage[];
  mistakes: (JsonRange & { problem: string; meant?: string })[];
  /** Whether that is all of the file. */
  whole: boolean;
}

/** An editor reads a file again at each pause in typing. A send checks all of it. */
export const outlineLimits = { messages: 1000, characters: 2_000_000 };

/** Reads an editor's text as a send would, but goes on past a message with a mistake. */
export function outlineOf(text: string, lines: boolean): Outline {
  const start = text.slice(0, outlineLimits.characters);
  const lineStarts = [0, ...[...start.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length)];
  const outline: Outline = { messages: [], mistakes: [], whole: start.length === text.length };
  const mistake = (cause: unknown, record?: OutlinedMessage) => {
    const error = toQueuescopeError(cause);
    const { line = 1, problem = error.message, span, meant } = locationOf(error) ?? {};
    const lineStart = lineStarts[line - 1] ?? start.length;
    const written = start.slice(lineStart, lineStarts[line]);
    const indent = written.length - written.trimStart().length;
    const wholeLine = { offset: lineStart + indent, length: written.trim().length };
    // An expanded placeholder shifts what follows it.
    const exact = record && span?.length && !record.text.slice(0, span.offset + span.length).includes('${');
    const range = exact ? { ...span, offset: record.offset + span.offset } : wholeLine;
    outline.mistakes.push({ ...range, problem, meant });
  };
  const splitter = new RecordSplitter('', lines);
  function* records() {
    yield* splitter.push(start);
    if (outline.whole) yield* splitter.end();
  }
  try {
    let end = 0;
    for (const { text, place } of records()) {
      if (outline.messages.length === outlineLimits.messages) return { ...outline, whole: false };
      const offset = start.indexOf(text, Math.max(end, lineStarts[place.line - 1] ?? 0));
      const record: OutlinedMessage = { offset, text };
      end = offset + text.length;
      outline.messages.push(record);
      try {
        record.message = parseMessageText(text, place);
      } catch (error) {
        mistake(error, record);
      }
    }
  } catch (error) {
    mistake(error);
    outline.whole = false;
  }
  return outline;
}

/** Where the value of a key stands in the file, or else the message's opening brace. */
export function valueSpan({ offset, text }: OutlinedMessage, ...keys: string[]): JsonRange {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const node = root && findNodeAtLocation(root, keys);
  return { offset: offset + (node?.offset ?? 0), length: node?.length ?? 1 };
}

/** The type that a message names, even while it has a mistake, as it has during typing. */
export function encodingIn({ text }: OutlinedMessage): Pick<BodyEncoding, 'type' | 'format' | 'schema'> {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const [type, format, schema] = ['type', 'format', 'schema'].map((key) => {
    const value: unknown = root && findNodeAtLocation(root, ['bodyEncoding', key])?.value;
    return typeof value === 'string' ? value : undefined;
  });
  return { type, schema, format: encodedFormats.find((each) => each === format) };
}

/** Where a mistake in this field is marked: its name and value, or else the start of the nearest thing that holds it. */
export function fieldSpan({ offset, text }: OutlinedMessage, path: readonly (string | number)[]): JsonRange {
  const root = parseTree(text, [], { allowTrailingComma: true });
  for (let length = path.length; root && length >= 0; length--) {
    const node = findNodeAtLocation(root, path.slice(0, length));
    if (!node) continue;
    const start = node.parent?.type === 'property' ? node.parent.offset : node.offset;
    return { offset: offset + start, length: node.offset + (node.children ? 1 : node.length) - start };
  }
  return { offset, length: 1 };
}

/** What to delete to remove a key, with its comma, and with its line where it has that to itself. */
export function memberSpan({ offset, text }: OutlinedMessage, key: string): JsonRange | undefined {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const member = root && findNodeAtLocation(root, [key])?.parent;
  if (!member) return undefined;
  const end = member.offset + member.length;
  const after = /^\s*,\s*/.exec(text.slice(end))?.[0].length;
  const before = after === undefined ? (/,\s*$/.exec(text.slice(0, member.offset).slice(-200))?.[0].length ?? 0) : 0;
  const [from, to] = [member.offset - before, end + (after ?? 0)];
  return { offset: offset + from, length: to - from };
}
