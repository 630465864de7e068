import { distance } from 'fastest-levenshtein';
import { deliveryModes, headerNamed, headers, unfilterableHeaders, type Header } from './headers';
import { stringLiteral } from './literal';
import { problemAt, type Expression, type Name, type Selector, type SelectorProblem } from './syntax';

/** Properties that brokers and clients set, which only look like misspelt headers. */
const knownProperties = ['JMSXGroupSeq', 'JMSXUserID', 'JMSXAppID'];

/** A header that is misspelt or cannot be selected on reads as a missing property, and matches nothing. */
export function headerNameMistake(node: Name): SelectorProblem | undefined {
  const { name } = node;
  if (node.quoted || headerNamed(name) || knownProperties.includes(name)) return undefined;
  if (unfilterableHeaders.has(name)) {
    return problemAt('error', node, `A selector cannot test ${name}.`, unfilterableHeaders.get(name));
  }
  if (!/^(jms|amq)/i.test(name) || name.length > 30) return undefined;
  const spellings = headers.flatMap((header) => [header.name, header.native]);
  const slack = name.length > 9 ? 2 : 1;
  const closest = spellings
    .map((spelling) => ({ spelling, distance: distance(spelling.toLowerCase(), name.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance)[0];
  const advice = 'For a property of this name, put it in double quotes.';
  if (closest && closest.distance <= slack) {
    const message = `There is no header ${name}: did you mean ${closest.spelling}? ${advice}`;
    return problemAt('error', node, message, closest.spelling);
  }
  if (!/^(JMS[A-WYZ]|AMQ[A-Z])/.test(name)) return undefined;
  return problemAt('error', node, `There is no header ${name} that a selector can test. ${advice}`);
}

/** The header that `value` is compared with in `parent`, if any. */
export function headerBeside(value: Expression, parent: Expression | undefined): Header | undefined {
  let other: Expression | undefined;
  if (parent?.kind === 'compare') other = parent.left === value ? parent.right : parent.left;
  else if (parent?.kind === 'in' || parent?.kind === 'like' || parent?.kind === 'between') other = parent.operand;
  return other?.kind === 'name' && other !== value ? headerNamed(other.name) : undefined;
}

/** A value that the header beside it can never have. */
export function headerValueMistake(value: Expression, parent: Expression | undefined, selector: Selector) {
  const header = headerBeside(value, parent);
  if (!header || !['string', 'integer', 'double', 'boolean'].includes(value.kind)) return undefined;
  const typed = value.kind === 'string' ? value.value : selector.text.slice(value.start, value.end);
  const error = (message: string, fix?: string) => problemAt('error', value, `${header.name} ${message}`, fix);
  const isPattern = parent?.kind === 'like';

  if (header.key === 'durable') {
    const modes = [...deliveryModes].flat();
    if (value.kind === 'string' && modes.includes(typed)) return undefined;
    const meant = /^(non|false|1$)/i.test(typed) ? "'NON_PERSISTENT'" : "'PERSISTENT'";
    return error("is either 'PERSISTENT' or 'NON_PERSISTENT'.", meant);
  }
  if (header.type === 'string') {
    if (value.kind !== 'string') {
      if (selector.convertStrings) return undefined;
      return error('is text, which goes in single quotes.', parent?.kind === 'compare' ? `'${typed}'` : undefined);
    }
    if (header.key !== 'messageId' || typed.startsWith('ID:')) return undefined;
    if (isPattern && /^(I|ID)?[%_]/.test(typed)) return undefined;
    return error('starts with ID: in a selector, even if the producer left that out.', stringLiteral(`ID:${typed}`));
  }
  const isTime = header.key === 'timestamp' || header.key === 'expiration';
  if (value.kind === 'integer' || value.kind === 'double') {
    if (!isTime || value.value < 1e9 || value.value >= 1e10) return undefined;
    const message = `${header.name} counts milliseconds, and this looks like seconds.`;
    return problemAt('warning', value, message, String(Math.round(Number(value.value) * 1000)));
  }
  if (isPattern || parent?.kind === 'in') return error('is a number: compare it with =, <, > or BETWEEN.');
  if (/^\d+$/.test(typed)) {
    return selector.convertStrings ? undefined : error('is a number, without quotes.', String(BigInt(typed)));
  }
  if (!isTime) return error('is a number.');
  // A time with no zone would have to be guessed.
  const time = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(typed) ? Date.parse(typed) : NaN;
  return error('is a number of milliseconds since 1970.', Number.isNaN(time) ? undefined : String(time));
}
