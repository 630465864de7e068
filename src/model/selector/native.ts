import { headerBeside } from './headerMistakes';
import { deliveryModes, headerNamed } from './headers';
import { identifier, stringLiteral } from './literal';
import { walk, type Selector } from './syntax';
import { isToken, tokenize } from './tokens';

export const convertStringsPrefix = 'convert_string_expressions:';

/** A selector as a stored filter must spell it: native header names, no comments, and one prefix at most. */
export function nativeText(selector: Selector): string {
  const { text } = selector;
  const replacements = new Map<number, string>();
  walk(selector.root, (node, parent) => {
    if (node.kind === 'name' && (!node.quoted || headerNamed(node.name))) {
      replacements.set(node.start, identifier(headerNamed(node.name)?.native ?? node.name));
    }
    if (node.kind !== 'string') return;
    const literal = stringLiteral(node.value);
    const mode = headerBeside(node, parent)?.key === 'durable' && deliveryModes.get(node.value);
    if (mode) replacements.set(node.start, stringLiteral(mode));
    // An AMQP link would rewrite this text as a delivery mode, but not its two halves.
    else if (/'(NON_)?PERSISTENT'/.test(literal)) {
      replacements.set(node.start, `(${literal.replaceAll('PERSISTENT', "PERSIST' + 'ENT")})`);
    }
  });

  const pieces = tokenize(text).map((token, index, tokens) => {
    const before = tokens[index - 1];
    // Two minus signs would become a comment once a filter with a line break is joined to this one.
    const apart = before && (before.end < token.start || (isToken(before, '-') && isToken(token, '-')));
    const gap = apart && token.kind !== 'end' ? ' ' : '';
    const piece = replacements.get(token.start) ?? text.slice(token.start, token.end);
    const wouldLookLikeText = token.kind === 'name' && piece.startsWith('"') && isToken(before, '=', '<>');
    return gap + (wouldLookLikeText ? `(${piece})` : piece);
  });
  return (selector.convertStrings ? convertStringsPrefix : '') + pieces.join('');
}
