/** The editor's language ids. */
export type BodyLanguage = 'json' | 'xml' | 'html' | 'yaml' | 'plaintext';

/** Goes by how the text starts, so that it works on a preview and when the content type is wrong. */
export function detectLanguage(text: string, contentType: string | null = null): BodyLanguage {
  const start = text.slice(0, 2000).trimStart();
  if (/^(\{\s*("|\}|$)|\[\s*([[{"\]]|(-?\d[\d.eE+-]*|true|false|null)\s*(,|\]\s*$)|$))/.test(start)) return 'json';
  if (/^<(!doctype html|html[\s>])/i.test(start)) return 'html';
  if (/^<([?!]|[\p{L}_][\p{L}\p{N}_:.-]*[\s/>])/u.test(start)) return 'xml';
  const declared = /[/+](?:x-)?(json|xml|html|yaml)\s*(;|$)/i.exec(contentType?.slice(0, 200) ?? '')?.[1];
  return (declared?.toLowerCase() as BodyLanguage | undefined) ?? 'plaintext';
}
