import {
  located,
  maxJsonDepth,
  maxMessageChars,
  tooDeep,
  tooLong,
  type SourceLine,
} from '../../../model/message/jsonSource';

/** The text of one message, and where it starts. */
export interface MessageRecord {
  text: string;
  place: SourceLine;
}

type State = 'code' | 'string' | 'escape' | 'slash' | 'lineComment' | 'blockComment' | 'blockStar';

/**
 * Cuts a stream of text into messages: one a line, one over many lines, or the items of a JSON array.
 * It follows only strings, comments and brackets, and leaves what is inside a message to the parser.
 */
export class RecordSplitter {
  private state: State = 'code';
  private list: 'unknown' | 'none' | 'open' | 'closed' = 'unknown';
  private depth = 0;
  private line = 1;
  private afterReturn = false;
  private firstLine = 1;
  private parts: string[] = [];
  private length = 0;
  /** Whether the message has more than its "{" on its first line. */
  private compact = false;

  /** With `lines`, a message that starts on a line must end on it, so that a broken line is blamed alone. */
  constructor(
    private readonly name: string,
    private readonly lines: boolean,
  ) {}

  *push(chunk: string): Generator<MessageRecord> {
    let start = 0;
    const stringStop = /["\\\r\n]/g;
    for (let at = 0; at < chunk.length; at++) {
      if (this.state === 'string') {
        stringStop.lastIndex = at;
        at = stringStop.exec(chunk)?.index ?? chunk.length;
        if (at === chunk.length) break;
      }
      const wasInside = this.depth > 0;
      if (this.step(chunk.charAt(at))) yield this.finish(chunk.slice(start, at + 1));
      else if (!wasInside) start = at;
    }
    if (this.depth > 0) this.keep(chunk.slice(start));
  }

  *end(): Generator<MessageRecord> {
    if (this.depth > 0) yield this.finish('');
    if (this.list === 'open') throw this.error('the file ends before the ] that closes its list of messages.');
    if (this.state.startsWith('block')) throw this.error('a comment is not closed.');
  }

  /** Says whether a message ends at this character. */
  private step(character: string): boolean {
    const endsLine = character === '\n' || character === '\r';
    if (endsLine && !(character === '\n' && this.afterReturn)) this.line++;
    this.afterReturn = character === '\r';
    if (endsLine && !this.state.startsWith('block')) {
      const broken = this.state === 'string' || this.state === 'escape';
      this.state = 'code';
      return this.depth > 0 && (broken || (this.lines && this.list === 'none' && this.compact));
    }
    switch (this.state) {
      case 'code':
        return this.code(character);
      case 'string':
        this.state = character === '"' ? 'code' : 'escape';
        break;
      case 'escape':
        this.state = 'string';
        break;
      case 'slash':
        this.state = character === '/' ? 'lineComment' : character === '*' ? 'blockComment' : 'code';
        if (this.state === 'code' && this.depth === 0) throw this.stray();
        break;
      case 'blockComment':
      case 'blockStar':
        this.state =
          character === '*' ? 'blockStar' : character === '/' && this.state === 'blockStar' ? 'code' : 'blockComment';
    }
    return false;
  }

  private code(character: string): boolean {
    // A BOM stands in the middle of files that were joined end to end.
    if (character === ' ' || character === '\t' || character === '\ufeff') return false;
    if (character === '/') this.state = 'slash';
    else if (this.depth === 0) this.between(character);
    else {
      if (this.line === this.firstLine) this.compact = true;
      if (character === '"') this.state = 'string';
      else if (character === '}' || character === ']') return --this.depth === 0;
      else if ((character === '{' || character === '[') && ++this.depth > maxJsonDepth)
        throw this.error(tooDeep, 'limit');
    }
    return false;
  }

  private between(character: string): void {
    if (character === '{' && this.list !== 'closed') {
      if (this.list === 'unknown') this.list = 'none';
      this.depth = 1;
      this.firstLine = this.line;
      this.compact = false;
    } else if (character === '[' && this.list === 'unknown') this.list = 'open';
    else if (character === ']' && this.list === 'open') this.list = 'closed';
    else if (character !== ',' || this.list === 'unknown') throw this.stray();
  }

  private keep(text: string): void {
    this.length += text.length;
    if (this.length > maxMessageChars) throw located({ name: this.name, line: this.firstLine }, tooLong, 'limit');
    this.parts.push(text);
  }

  private finish(last: string): MessageRecord {
    this.keep(last);
    const record = { text: this.parts.join(''), place: { name: this.name, line: this.firstLine } };
    this.parts = [];
    this.length = this.depth = 0;
    return record;
  }

  private stray() {
    return this.error(
      this.list === 'closed'
        ? 'more text follows the list of messages.'
        : 'this is not a message, which is a JSON object that starts with {.',
    );
  }

  private error(problem: string, kind?: 'limit') {
    return located({ name: this.name, line: this.line }, problem, kind);
  }
}
