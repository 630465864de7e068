/** A body as the text of an editor's tab, and back. */
import { invalid, unsupported } from '../../../base/errors';
import type { Decoded } from '../../../model/body/decoded';
import { formatJson } from '../../../model/body/formatJson';
import type { BodyReader } from '../../../model/body/reader';
import { parseJson } from '../../../model/body/text/json';
import { valueJson } from '../../../model/body/value';
import { JsonSource } from '../../../model/message/jsonSource';
import type { Body } from '../../../model/message/message';

/** An editor would change these, or refuse the text. */
const unsuited = /[\0\u2028\u2029\p{Surrogate}]|^\ufeff{2}/u;
const lineEnd = /(\r\n?|\n)/;
const place = { name: 'The body', line: 1 };

/** `null` for a body that only a message file holds exactly: typed values, a Java object, or bytes of no known format. */
export function bodyTab(decoded: Decoded): { text: string; extension: string } | null {
  const { reading, text, textFormat } = decoded;
  if (reading?.write) return { text: `${valueJson(reading.value, 2)}\n`, extension: 'json' };
  if (text === null || !textFormat || unsuited.test(text)) return null;
  const shown = spacingOf(decoded) === undefined ? text : `${formatJson(text)}\n`;
  return { text: shown.replace(/^\ufeff/, ''), extension: textFormat.extension };
}

/** The body that the tab's text stands for. Well-formed JSON or XML must stay so. */
export function editedBody(reader: BodyReader, decoded: Decoded, edited: string): Body {
  const { reading, text, textFormat, format } = decoded;
  if (reading?.write) return reader.rewrite(decoded, parseJson(compactJson(edited)));
  if (text === null)
    throw unsupported(
      format === 'java' ? 'A Java object cannot be edited.' : 'The body has no text or fields to edit.',
    );
  const spacing = spacingOf(decoded);
  const [before, after] = [text.slice(0, -text.trimStart().length), text.slice(text.trimEnd().length)];
  const marked = text.startsWith('\ufeff') ? edited.replace(/^\ufeff?/, '\ufeff') : edited;
  const result =
    spacing === undefined ? withLineEnds(text, marked) : before + spaced(compactJson(edited), spacing) + after;
  if (textFormat?.parse && !decoded.problem) {
    if (format === 'json') compactJson(result);
    textFormat.parse(result);
  }
  return reader.rewriteText(decoded, result);
}

/** Without comments and trailing commas. An error names the line. */
export function compactJson(text: string, from = place): string {
  if (text.trim() === '') throw invalid(`${from.name} is empty, and JSON is needed.`);
  const source = new JsonSource(text.replace(/^\ufeff/, ' '), from);
  return source.compact(source.root);
}

/** What follows each comma and colon of JSON on one line, where that is all its white space. Such JSON is shown indented. */
function spacingOf({ format, text, problem }: Decoded): string | undefined {
  const line = text?.trim() ?? '';
  if (format !== 'json' || problem || lineEnd.test(line)) return undefined;
  return ['', ' '].find((space) => spaced(line, space) === line);
}

function spaced(json: string, space: string): string {
  return json.replace(
    /("[^"\\]*(?:\\.[^"\\]*)*")|([,:])|\s+/g,
    (_, string?: string, sign?: string) => string ?? (sign ? sign + space : ''),
  );
}

/** An editor gives all lines one ending. A line that is still there gets its own back, and a changed one that of its place. */
function withLineEnds(original: string, edited: string): string {
  const parts = original.split(lineEnd);
  const ends = new Map<string, string[]>();
  for (let at = parts.length - 3; at >= 0; at -= 2) {
    const [line = '', end = ''] = parts.slice(at, at + 2);
    if (!ends.get(line)?.push(end)) ends.set(line, [end]);
  }
  const isMixed = new Set([...ends.values()].flat()).size > 1;
  const own = edited.split(lineEnd);
  // Where the original has one kind, the editor kept that, and another is the user's choice.
  if (!isMixed && parts[1] !== '\r') return edited;
  return own
    .map((part, at) => (at % 2 ? (ends.get(own[at - 1] ?? '')?.pop() ?? parts[at] ?? parts[1]) : part))
    .join('');
}
