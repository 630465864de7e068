import { invalid } from '../../base/errors';
import { requireSelector } from '../../model/selector/check';
import { headerNamed, headers } from '../../model/selector/headers';
import { stringLiteral } from '../../model/selector/literal';
import { convertStringsPrefix, nativeText } from '../../model/selector/native';
import { rewriteStringTests } from '../../model/selector/stringTests';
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
  const widened = rewriteStringTests(requireSelector(typed), ({ name, values, isNegated }, written) => {
    const own = idGuard && isMessageId(name) ? `((${idGuard}) AND ${written})` : written;
    const any = otherSpellings(name, values)
      .map(([key, all]) => `${key} IS NOT NULL AND ${key} IN (${all.map(stringLiteral).join(',')})`)
      .join(' OR ');
    return any ? `(${own} ${isNegated ? 'AND NOT' : 'OR'} (${any}))` : own;
  });
  return toFilter(widened);
}

export const isMessageId = (name: string): boolean => headerNamed(name)?.key === 'messageId';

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
