/** The line that stands for a hit in the results. It is masked for everyone, as every stored preview is. */
import { bodySnippet } from '../../../model/body/snippet';
import type { MaskingRule } from '../../../model/connection/profile';
import { createMasker, type Masker } from '../../../model/masking/masker';
import { mask } from '../../../model/masking/structure';
import type { SecretRange } from '../../../model/masking/patterns';
import type { MessageRow } from '../../../model/message/message';
import { excerptAround, excerptLimits } from '../../../model/view/excerpt';
import { clip } from '../../../base/text';
import type { SearchField } from './criteria';
import type { FieldMatch, Matcher } from './matcher';
import type { Searchable } from './texts';

export interface Excerpt {
  /** `null` where nothing was looked for, and the text is the start of the body. */
  field: SearchField | null;
  /** Of a property. */
  name?: string;
  text: string;
  /** `null` where masking hides the match. */
  match: SecretRange | null;
}

type Found = Pick<FieldMatch, 'text' | 'span' | 'name'>;

const { before, longestMatch, after } = excerptLimits;
/** A secret that the built-in patterns know starts and ends within this many characters of any part of it. */
const reach = 16 * 1024;
/** The user's rules may begin anywhere, so the text is masked from its start, if that is no further away than this. */
const mostMasked = 4 * 1024 * 1024;

export class Excerpts {
  private readonly masker: Masker;

  constructor(private readonly rules: MaskingRule[]) {
    this.masker = createMasker(rules);
  }

  /** The match is looked for again once the text is masked, so that no part of a secret can show. */
  around(finding: FieldMatch, message: Searchable, matcher: Matcher, bodyIsCut: boolean): Excerpt {
    const { field, needle, name } = finding;
    const isText = field === 'payload' && (needle.asJson || message.body.kind === 'text' || 'bytes' in message.body);
    const again = isText
      ? this.withinText(finding, bodyIsCut)
      : matcher.locate(this.masked(message, field), needle, [field]);
    const named = name === undefined ? {} : { name: clip(this.masker.text(again?.name ?? name), 80) };
    return { field, ...named, ...(again ? excerptAround(again.text, again.span) : { text: mask, match: null }) };
  }

  opening(row: MessageRow): Excerpt {
    const { preview } = this.masker.row({ ...row, properties: [], annotations: [] });
    const text =
      preview && bodySnippet(preview.body, before + after, { contentType: row.contentType, cut: preview.cut });
    return { field: null, text: text ?? '', match: null };
  }

  /** For a user who must not learn a hidden value from what matches. */
  masked(message: Searchable, field?: SearchField): Searchable {
    const preview = field === 'payload' ? { body: message.body, cut: false } : null;
    const row = this.masker.row({ ...message, size: null, protocol: null, redelivered: null, bodyKind: null, preview });
    return { ...row, body: row.preview?.body ?? { kind: 'none' } };
  }

  private withinText({ text, span: [start, end], needle }: FieldMatch, cut: boolean): Found | null {
    const from = this.rules.length > 0 || needle.asJson ? 0 : Math.max(0, start - reach);
    const to = Math.min(end, start + longestMatch) + reach;
    if (to - from > mostMasked) return null;
    const masked = this.masker.text(text.slice(from, to), cut || to < text.length);
    const span = needle.find(masked);
    return span && { text: masked, span };
  }
}
