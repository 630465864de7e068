import { invalid } from '../../base/errors';
import { requireSelector } from '../../model/selector/check';
import { headerNamed, headers } from '../../model/selector/headers';
import { stringLiteral } from '../../model/selector/literal';
import { convertStringsPrefix, nativeText } from '../../model/selector/native';
import { childrenOf, type Expression, type Span, walk } from '../../model/selector/syntax';
import { readOptions } from '../../model/selector/tokens';
import { nativeId, openWireId } from '../../transport/core/message';

/**
 * Checks a selector and gives the filter that means the same to management and to an AMQP link.
 * Only links translate JMS names, so the result leaves them nothing to translate. A blank selector is refused.
 */
export function toFilter(selector: string): string {
  const filter = nativeText(requireSelector(selector));
  const rewritten = rewrittenByLinks(filter);
  if (rewritten) {
    throw invalid(
      `The broker would rewrite ${rewritten} inside a quoted name of this selector, and so select other messages.`,
      'Select by another property.',
    );
  }
  return filter;
}

/**
 * `toFilter` for choosing among stored messages. A row shows the id that its producer gave, which the broker keeps
 * elsewhere or spells otherwise once it has converted the message, so a test of an id also looks there.
 * With `idGuard`, the broker compares the ids of only those messages that meet that condition.
 */
export function toMessageFilter(typed: string, idGuard?: string): string {
  const tests: (Span & { text: string })[] = [];
  walk(requireSelector(typed).root, (node) => {
    const test = equalityTest(node);
    if (!test) return;
    const written = typed.slice(node.start, node.end);
    const own = idGuard && isMessageId(test.name) ? `((${idGuard}) AND ${written})` : written;
    const any = otherSpellings(test.name, test.values)
      .map(([key, all]) => `${key} IS NOT NULL AND ${key} IN (${all.map(stringLiteral).join(',')})`)
      .join(' OR ');
    const text = any ? `(${own} ${test.isNegated ? 'AND NOT' : 'OR'} (${any}))` : own;
    tests.push({ start: node.start, end: node.end, text });
  });
  return toFilter(tests.reduceRight((all, { start, end, text }) => all.slice(0, start) + text + all.slice(end), typed));
}

export const isMessageId = (name: string): boolean => headerNamed(name)?.key === 'messageId';

/** Where a node compares one name with strings alone, by `=`, `<>` or IN. */
export function equalityTest(node: Expression): { name: string; values: string[]; isNegated: boolean } | null {
  const isEquality = node.kind === 'compare' && (node.operator === '=' || node.operator === '<>');
  if (!isEquality && !(node.kind === 'in' && node.operand.kind === 'name')) return null;
  const parts = childrenOf(node);
  const values = parts.flatMap((part) => (part.kind === 'string' ? part.value : []));
  const name = parts.find((part) => part.kind === 'name')?.name;
  const isNegated = node.kind === 'in' ? node.negated : node.kind === 'compare' && node.operator === '<>';
  return name !== undefined && values.length === parts.length - 1 ? { name, values, isNegated } : null;
}

function otherSpellings(name: string, ids: string[]): [key: string, values: string[]][] {
  const converted = (id: string) => ['NO_PREFIX', 'UUID', 'ULONG'].map((type) => `ID:AMQP_${type}:${id}`);
  if (name === 'JMSCorrelationID') return [[name, ids.flatMap(converted)]];
  if (name !== 'JMSMessageID') return [];
  return [
    [openWireId, ids],
    [nativeId, ids.flatMap((id) => [id, ...converted(id.replace(/^ID:/, ''))])],
  ];
}

/**
 * The filter that matches what all of these match, or '' (every message) where none is given.
 * The broker has one `convert_string_expressions:` for a whole filter, so if one part has it, all do.
 */
export function allOf(...filters: (string | undefined)[]): string {
  const given = filters.filter((filter): filter is string => filter !== undefined && filter.trim() !== '');
  if (given.length < 2) return given[0] ?? '';
  const parts = given.map((filter) => {
    const options = readOptions(filter);
    const plain = options.hyphenatedNames ? toFilter(filter) : filter;
    return { converts: options.convertStrings, condition: `(${plain.slice(readOptions(plain).start)})` };
  });
  const prefix = parts.some((part) => part.converts) ? convertStringsPrefix : '';
  return prefix + parts.map((part) => part.condition).join(' AND ');
}

const translatedNames = headers.filter((header) => header.name !== header.native).map((header) => header.name);
const translatedName = new RegExp(`(?<![\\w$])(?:${translatedNames.join('|')})(?![\\w$])`);

/** A link searches the raw text, knowing single quotes but not double ones. */
function rewrittenByLinks(filter: string): string | undefined {
  const outsideQuotes = filter.split("'").filter((_, index) => index % 2 === 0);
  return (translatedName.exec(outsideQuotes.join(' ')) ?? /'(?:NON_)?PERSISTENT'/.exec(filter))?.[0];
}
