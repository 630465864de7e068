/** The line that stands for a hit in the results. It is masked for everyone, as every stored preview is. */
import type { Decoded } from '../../../model/body/decoded';
import type { BodyReader } from '../../../model/body/reader';
import { bodySnippet } from '../../../model/body/snippet';
import { type BodyValue, fieldOf, pathText, valueJson } from '../../../model/body/value';
import type { MaskingRule } from '../../../model/connection/profile';
import { createMasker, type Masker } from '../../../model/masking/masker';
import { mask } from '../../../model/masking/structure';
import type { SecretRange } from '../../../model/masking/patterns';
import type { MessageRow } from '../../../model/message/message';
import { fieldText } from '../../../model/path/fields';
import { excerptAround, excerptLimits } from '../../../model/view/excerpt';
import { clip } from '../../../base/text';
import type { SearchField } from './criteria';
import { type FieldMatch, inHead, type TextMatch, type TreeMatch } from './matcher';
import { leafTexts, type Searchable } from './texts';

export interface Excerpt {
  /** `null` where nothing was looked for, and the text is the start of the body. */
  field: SearchField | null;
  /** Of a property or of the broker's id. For a field of the body, its path where the text does not tell, and its type if that is a guess. */
  name?: string;
  text: string;
  /** `null` where masking hides the match. */
  match: SecretRange | null;
}

type Found = Pick<TextMatch, 'text' | 'span' | 'name'>;

const { before, longestMatch, after } = excerptLimits;
/** A secret that the built-in patterns know starts and ends within this many characters of any part of it. */
const reach = 16 * 1024;
/** The user's rules may begin anywhere, so the text is masked from its start, if that is no further away than this. */
const mostMasked = 4 * 1024 * 1024;

export class Excerpts {
  private readonly masker: Masker;

  constructor(
    private readonly rules: MaskingRule[],
    reader: BodyReader,
  ) {
    this.masker = createMasker(rules, reader);
  }

  /** The match is looked for again once the message is masked, so that no part of a secret can show. */
  around(finding: FieldMatch, message: Searchable, decode: () => Decoded): Excerpt {
    const { field } = finding;
    const again =
      'tree' in finding
        ? this.withinTree(finding, decode())
        : finding.field === 'payload'
          ? this.withinText(finding, decode())
          : inHead(this.masked(message), finding.field, finding.find);
    const name = again?.name ?? ('tree' in finding ? undefined : finding.name);
    const named = name === undefined ? {} : { name: clip(this.masker.text(name), 80) };
    return { field, ...named, ...(again ? excerptAround(again.text, again.span) : { text: mask, match: null }) };
  }

  opening(row: MessageRow): Excerpt {
    const { preview } = this.masker.row(row);
    return { field: null, text: preview ? bodySnippet(preview.body, before + after) : '', match: null };
  }

  /** For a user who must not learn a hidden value from what matches. It has no body. */
  masked(message: Searchable): Searchable {
    const blank = { size: null, protocol: null, redelivered: null, bodyKind: null, preview: null };
    return { ...this.masker.row({ ...message, ...blank }), body: { kind: 'none' } };
  }

  /** The field, and then the others of its record. */
  private withinTree({ tree, keys, find }: TreeMatch, decoded: Decoded): Found | null {
    let [parent, value]: (BodyValue | undefined)[] = [undefined, this.masker.fields(decoded, tree)?.value];
    for (const key of keys)
      [parent, value] = [value, Array.isArray(value) ? value[Number(key)] : fieldOf(value, String(key))];
    if (value === undefined || (value === mask && !find)) return null;
    const text = find ? leafTexts(value).find(find) : fieldText(value);
    const span = text === undefined ? null : find ? find(text) : [0, text.length];
    if (!span) return null;
    const key = keys.at(-1);
    const lead = typeof key === 'string' ? `${key}: ` : '';
    const others = Object.entries(lead ? (parent as Record<string, BodyValue>) : {}).filter(([name]) => name !== key);
    const rest = others
      .slice(0, 8)
      .map(([name, item]) => ` · ${name}: ${typeof item === 'string' ? item : valueJson(item)}`);
    const guess = !decoded.certain && tree.type !== null && `if it is ${tree.type}`;
    const name = [(!lead || keys.length > 1) && pathText(keys), guess].filter(Boolean).join(', ') || undefined;
    return { text: lead + text + rest.join(''), span: span.map((at) => at + lead.length) as SecretRange, name };
  }

  private withinText({ text, span: [start, end], find }: TextMatch, decoded: Decoded): Found | null {
    // Raw bytes have no names by which a rule could hide a field, and may spell what masking hid in one.
    const isRaw = decoded.text === null || decoded.readings.length > 0;
    if (isRaw && (decoded.readings.some(({ weak }) => !weak) || this.rules.some((rule) => 'property' in rule)))
      return null;
    const from = this.rules.length > 0 ? 0 : Math.max(0, start - reach);
    const to = Math.min(end, start + longestMatch) + reach;
    if (to - from > mostMasked) return null;
    const masked = this.masker.text(text.slice(from, to), decoded.cut || to < text.length);
    const span = find(masked);
    return span && { text: masked, span };
  }
}
