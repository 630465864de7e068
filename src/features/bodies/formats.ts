import { formatJson } from '../../model/body/formatJson';
import { formatXml } from '../../model/body/text/formatXml';

/** A body of text or bytes, with gzip unpacked. */
export interface BodyContent {
  /** `null` for a text message. */
  bytes: Uint8Array | null;
  /** `null` for bytes that are not text. */
  text: string | null;
  contentType: string | null;
  /** It may end anywhere. */
  cut: boolean;
}

export interface BodyFormat {
  /** Of the tab that shows it, from which the editor takes the language. */
  extension: string;
  /** Goes by how it starts, so that it works on a cut body and where the content type is wrong. */
  looksLike?: (content: BodyContent) => boolean;
  /** Its content types, in lower case and without parameters. They decide where the body looks like no format. */
  declaredAs?: RegExp;
  /** The Formatted view. It gives `null`, and never throws, for a body that is malformed or would grow past `maxLength`. */
  format?: (content: BodyContent, maxLength: number) => string | null;
}

/** The first that fits is taken. */
const formats: BodyFormat[] = [
  {
    extension: 'json',
    looksLike: textStarts(/^(\{\s*("|\}|$)|\[\s*([[{"\]]|(-?\d[\d.eE+-]*|true|false|null)\s*(,|\]\s*$)|$))/),
    declaredAs: /[/+](x-)?json$/,
    format: ({ text, cut }, maxLength) => text && formatJson(text, { cut, maxLength }),
  },
  { extension: 'html', looksLike: textStarts(/^<(!doctype html|html[\s>])/i), declaredAs: /[/+](x-)?html$/ },
  {
    extension: 'xml',
    looksLike: textStarts(/^<([?!]|[\p{L}_][\p{L}\p{N}_:.-]*[\s/>])/u),
    declaredAs: /[/+](x-)?xml$/,
    format: ({ text }, maxLength) => text && formatXml(text, { maxLength }),
  },
  { extension: 'yaml', declaredAs: /[/+](x-)?yaml$/ },
];

export function formatOf(content: BodyContent): BodyFormat {
  const type = content.contentType?.slice(0, 200).split(';')[0]?.trim().toLowerCase() ?? '';
  const found = formats.find(({ looksLike }) => looksLike?.(content));
  return found ?? formats.find(({ declaredAs }) => declaredAs?.test(type)) ?? { extension: 'txt' };
}

function textStarts(start: RegExp): (content: BodyContent) => boolean {
  return ({ text }) => text !== null && start.test(text.slice(0, 2000).trimStart());
}
