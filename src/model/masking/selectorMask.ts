import type { MaskingRule } from '../connection/profile';
import { type HeaderKey, headerNamed } from '../selector/headers';
import { type Expression, type Selector, walk } from '../selector/syntax';
import { createMasker } from './masker';

/** The headers whose text a producer chooses, and which may so hold a masked value. */
const freeText: HeaderKey[] = ['messageId', 'correlationId', 'subject'];

const testsWholeValue = (node?: Expression) =>
  node?.kind === 'compare' ? ['=', '<>'].includes(node.operator) : node?.kind === 'in' || node?.kind === 'is-null';

/**
 * Whether a selector tests a header that a rule hides, tries out a value that masking would hide, or could narrow one
 * down piece by piece.
 */
export function touchesMasked(selector: Selector, rules: MaskingRule[]): boolean {
  const masker = createMasker(rules);
  const hidden = rules.flatMap((rule) => ('property' in rule ? [rule.property.toLowerCase()] : []));
  let found = false;
  walk(selector.root, (node, parent) => {
    const header = node.kind === 'name' ? headerNamed(node.name) : undefined;
    if (header) found ||= [header.key, header.name].some((name) => hidden.includes(name.toLowerCase()));
    if (header && freeText.includes(header.key)) found ||= selector.convertStrings || !testsWholeValue(parent);
    if (node.kind === 'string') found ||= masker.text(node.value) !== node.value;
  });
  return found;
}
