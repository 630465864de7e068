import type { MaskingRule } from '../connection/profile';
import { headerNamed } from '../selector/headers';
import { type Selector, walk } from '../selector/syntax';
import { createMasker } from './masker';

/** Whether a selector tests a header that a rule hides, or tries out a value that masking would hide. */
export function touchesMasked(selector: Selector, rules: MaskingRule[]): boolean {
  const masker = createMasker(rules);
  const hidden = rules.flatMap((rule) => ('property' in rule ? [rule.property.toLowerCase()] : []));
  let found = false;
  walk(selector.root, (node) => {
    const header = node.kind === 'name' ? headerNamed(node.name) : undefined;
    if (header) found ||= [header.key, header.name].some((name) => hidden.includes(name.toLowerCase()));
    if (node.kind === 'string') found ||= masker.text(node.value) !== node.value;
  });
  return found;
}
