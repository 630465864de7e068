/**
 * Streams the XML of `artemis consumer --data` and `artemis data exp`.
 *
 * Neither escapes what XML would change: line ends and tabs in a value, or "]]>", control characters and CR in a text
 * body. So bodies are cut out before the parser sees them, and values are escaped for it.
 */
import { SaxesParser } from 'saxes';
import { located, type SourceLine } from '../../model/message/jsonSource';
import { formatCount } from '../../base/text';

type Attributes = Record<string, string | undefined>;

export interface ExportedMessage {
  place: SourceLine;
  tool: 'consumer' | 'journal';
  attributes: Attributes;
  properties: Attributes[];
  /** `address::queue` for each queue that held it. Only a journal says. */
  addresses: string[];
  isLarge: boolean;
  /** From the start of its first CDATA section to the end of its last. */
  body: string | null;
}

const bodyStart = '<![CDATA[';
/** A text body may hold the same tags, but then what follows them closes that body or an element of it. */
const bodyEnd = /\]\]>\s{0,90}<\/body>\s{0,90}<\/message>(?!\s{0,90}(?:\]\]>|<\/(?!messages>)))/g;
/** More than `bodyEnd` looks at. */
const overlap = 320;
/** The broker's own state, which no producer sent. */
const brokersOwn = '$sys.mqtt.sessions';

/** `mostChars` bounds one message. */
export async function* readXmlExport(
  chunks: Iterable<string> | AsyncIterable<string>,
  name: string,
  mostChars: number,
) {
  const reader = new ElementReader(name);
  let [held, tail] = ['', ''];
  /** Leaves the last `unsure` characters for the next chunk to complete. */
  function* take(text: string, unsure: number) {
    let from = 0;
    for (const end of text.matchAll(bodyEnd)) {
      if (end.index >= text.length - unsure) break;
      yield* reader.message(held + text.slice(from, end.index), end[0]);
      [held, from] = ['', end.index + end[0].length];
    }
    const cut = Math.max(from, text.length - unsure);
    [held, tail] = [held + text.slice(from, cut), text.slice(cut)];
  }
  for await (const chunk of chunks) {
    yield* take(tail + chunk, overlap);
    if (held.length > mostChars)
      throw reader.error(`a message is longer than the limit of ${formatCount(mostChars)} characters.`, 'limit');
  }
  yield* take(tail, 0);
  yield* reader.end(held);
}

class ElementReader {
  // XML 1.1 has references for control characters.
  private readonly parser = new SaxesParser({ xmlns: false, defaultXMLVersion: '1.1', forceXMLVersion: true });
  private readonly path: string[] = [];
  private readonly addresses = new Map<string | undefined, string | undefined>();
  private readonly read: ExportedMessage[] = [];
  private current: ExportedMessage | undefined;

  constructor(private readonly name: string) {
    const { parser, path } = this;
    parser.on('opentag', ({ name, attributes }) => this.open(name, attributes));
    parser.on('closetag', () => {
      if (path.pop() !== 'message' || !this.current) return;
      if (this.current.addresses[0] !== `${brokersOwn}::${brokersOwn}`) this.read.push(this.current);
      this.current = undefined;
    });
    parser.on('text', (text) => {
      if (path.at(-1) === 'body' && text.trim() !== '') throw this.error('a body must stand in <![CDATA[ and ]]>.');
    });
    parser.on('error', ({ message }) => {
      throw this.error(`this is not valid XML: ${message.replace(/^[\d:]+ /, '').replace(/\.?$/, '.')}`);
    });
  }

  /** `text` leads up to the end of a body, and `end` closes that and its message. */
  message(text: string, end: string): ExportedMessage[] {
    const start = text.indexOf(bodyStart);
    if (start < 0) throw this.error('a body ends that never started.');
    this.write(text.slice(0, start));
    if (this.path.at(-1) !== 'body' || !this.current) throw this.error('a CDATA section stands outside a body.');
    const body = text.slice(start + bodyStart.length);
    this.current.body = body;
    this.write(lineEndsOf(body) + end.slice(']]>'.length));
    return this.read.splice(0);
  }

  end(text: string): ExportedMessage[] {
    this.write(text.split(bodyStart, 1)[0] ?? '');
    if (this.path.length > 0) {
      const advice = 'Remove a message that is not whole, and close the file with its end tags.';
      throw this.error(`the file ends before </${this.path.at(-1)}>, as when the tool was stopped. ${advice}`);
    }
    this.parser.close();
    return this.read;
  }

  error(problem: string, kind?: 'limit') {
    return located({ name: this.name, line: this.parser.line }, problem, kind);
  }

  private write(xml: string): void {
    const escaped = (value: string) => value.replace(/[\p{Cc}\u2028]/gu, (each) => `&#${each.charCodeAt(0)};`);
    this.parser.write(
      xml.replace(
        /\s(?:value|filter-string)="[^"]*"/g,
        (all) => all[0] + escaped(all.slice(1)) + lineEndsOf(all.slice(1)),
      ),
    );
  }

  private open(name: string, attributes: Attributes): void {
    const { current, path, addresses } = this;
    if (path.push(name) > 10) throw this.error('its elements nest deeper than in any export.');
    if (name === 'queue-binding') addresses.set(attributes.name, attributes.address);
    else if (name === 'binding') addresses.set(attributes['queue-name'], attributes.address);
    else if (name === 'property') current?.properties.push(attributes);
    else if (name === 'queue')
      current?.addresses.push(`${addresses.get(attributes.name) ?? attributes.name}::${attributes.name}`);
    else if (name === 'body' && current) current.isLarge = attributes.isLarge === 'true';
    else if (name === 'message') {
      const place = { name: this.name, line: this.parser.line };
      const tool = path[0] === 'messages' ? 'consumer' : 'journal';
      this.current = { place, tool, attributes, properties: [], addresses: [], isLarge: false, body: null };
    }
  }
}

/** Keeps the parser's count of lines true. */
function lineEndsOf(text: string): string {
  return '\n'.repeat(text.match(/\r\n?|\n/g)?.length ?? 0);
}
