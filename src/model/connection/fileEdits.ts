import {
  type Node,
  type ParseError,
  applyEdits,
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  modify,
  parseTree,
} from 'jsonc-parser';
import { notFound, QueuescopeError } from '../../base/errors';
import { matchesGlob } from '../../base/wildcards';
import type { BodyRule } from '../body/hints';
import { connectionFilePath } from './filePath';
import type { KeyPath } from './mistakes';
import { type ConnectionEntry, fileVersion } from './schema';

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const lists = ['connections', 'bodies'].map((key) => root && findNodeAtLocation(root, [key]));
  const version: unknown = root && findNodeAtLocation(root, ['version'])?.value;
  if (
    errors.length > 0 ||
    (root && root.type !== 'object') ||
    lists.some((list) => list && list.type !== 'array') ||
    Number(version) > fileVersion
  ) {
    throw new QueuescopeError('invalid-input', `${connectionFilePath} has a mistake, so it was left as it is.`, {
      nextStep: 'Correct the file, and try again.',
      suggests: 'checkConnectionFile',
    });
  }
  return root;
}

function set(text: string, path: KeyPath, value: unknown, isArrayInsertion = false): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = {
    insertSpaces: !indent.includes('\t'),
    tabSize: indent.length,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  };
  return applyEdits(text, modify(text, path, value, { formattingOptions, isArrayInsertion }));
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** jsonc-parser's own removal takes the comments around an item with it. */
function remove(text: string, node: Node): string {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous && commaAfter(text, previous));
  const slice = (from: number, to: number) =>
    comma !== undefined && from <= comma && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const before = slice(0, node.offset);
  const after = slice(node.offset + node.length, text.length);
  const ownLine = /\n[ \t]*$/.test(before) && /^[ \t]*\r?\n/.test(after);
  return ownLine ? before.replace(/[ \t]*$/, '') + after.replace(/^[ \t]*\r?\n/, '') : before + after;
}

/** The text may have unsaved changes, so an entry is found by its name, with its last known place to settle a tie. */
function locate(text: string, { name, index }: EntryPlace): { node: Node; path: KeyPath } {
  const root = treeOf(text);
  const nodes = (root && findNodeAtLocation(root, ['connections'])?.children) ?? [];
  const named = nodes.filter((node) => String(findNodeAtLocation(node, ['name'])?.value).trim() === name);
  const node = named.find((each) => each === nodes[index]) ?? named[0];
  if (!node) throw notFound(`${connectionFilePath} has no connection named "${name}".`);
  return { node, path: ['connections', nodes.indexOf(node)] };
}

export interface EntryPlace {
  name: string;
  index: number;
}

/** Goes by its place alone, so that it also finds an entry with a mistake. */
export function offsetOfEntry(text: string, { index }: EntryPlace): number {
  const root = parseTree(text, [], { allowTrailingComma: true });
  return (root && findNodeAtLocation(root, ['connections', index])?.offset) ?? 0;
}

/** Each of these returns the file's new text, and keeps its comments. */
export function addEntry(text: string, entry: ConnectionEntry): string {
  if (treeOf(text)) return set(text, ['connections', -1], entry);
  const file = JSON.stringify({ version: fileVersion, connections: [entry] }, null, 2);
  return `${text.trim() && `${text.trimEnd()}\n`}${file}\n`;
}

export function removeEntry(text: string, place: EntryPlace): string {
  return remove(text, locate(text, place).node);
}

/** `undefined` removes the key. */
export function setInEntry(text: string, place: EntryPlace, key: KeyPath, value: unknown): string {
  const { node, path } = locate(text, place);
  if (value !== undefined) {
    // A node may be written as its management URL alone.
    const parent = key.slice(0, -1);
    const short: unknown = key[0] === 'nodes' && findNodeAtLocation(node, parent)?.value;
    const spelt = typeof short === 'string' ? set(text, [...path, ...parent], { managementUrl: short }) : text;
    return set(spelt, [...path, ...key], value);
  }
  const property = findNodeAtLocation(node, key)?.parent;
  return property ? remove(text, property) : text;
}

/** The first rule that matches a queue decides. So one for this queue alone goes before it, and keeps its other keys. */
export function setBodyRule(text: string, { queues, format, type }: BodyRule): string {
  const root = treeOf(text);
  const rules = ((root && findNodeAtLocation(root, ['bodies'])?.children) ?? []).map(
    (node) => getNodeValue(node) as Partial<BodyRule> | null,
  );
  const index = rules.findIndex((rule) => typeof rule?.queues === 'string' && matchesGlob(rule.queues, queues));
  if (rules[index]?.queues === queues)
    return set(set(text, ['bodies', index, 'format'], format), ['bodies', index, 'type'], type);
  return set(root ? text : `${text}{}\n`, ['bodies', index], { ...rules[index], queues, format, type }, true);
}
