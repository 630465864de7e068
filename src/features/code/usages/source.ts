import type { Language } from './usage';

export interface SourceRange {
  start: number;
  end: number;
}

const comment = String.raw`//[^\r\n]*|/\*[^]*?(?:\*/|$)`;
const quoted = (mark: string) => String.raw`${mark}(?:[^${mark}\\\r\n]|\\[^])*${mark}?`;
const block = (mark: string) => `${mark.repeat(3)}[^]*?(?:${mark.repeat(3)}|$)`;
const template = String.raw`\x60(?:[^\x60\\]|\\[^])*\x60?`;
/** A slash starts a regular expression only where no value comes before it. */
const expression = String.raw`/(?<=[(,=:!&|?] ?/)(?:[^/\\\r\n[]|\\.|\[[^\]\r\n]{0,200}\]){1,400}/`;
const any = (...parts: string[]) => new RegExp(parts.join('|'), 'g');

const notCode: Record<Language, RegExp> = {
  java: any(comment, block('"'), quoted('"'), quoted("'")),
  kotlin: any(comment, block('"'), quoted('"'), quoted("'")),
  csharp: any(comment, block('"'), '"(?<=@\\$?")(?:[^"]|"")*"?', quoted('"'), quoted("'")),
  script: any(comment, quoted('"'), quoted("'"), template, expression),
  python: any('#[^\\r\\n]*', block('"'), block("'"), quoted('"'), quoted("'")),
};

const spaces = (length: number) => ' '.repeat(length);
const emptyString = (length: number) => `"${'_'.repeat(length - 2)}"`;
/** A long file has thousands of comments and strings, and making a blank for each would take most of a scan's time. */
const ready = Array.from({ length: 160 }, (_, length) => ({
  comment: spaces(length),
  string: length < 2 ? spaces(length) : emptyString(length),
}));

function blanked(part: string): string {
  const blank = ready[part.length];
  return part[0] === '/' || part[0] === '#'
    ? (blank?.comment ?? spaces(part.length))
    : (blank?.string ?? emptyString(part.length));
}

/** Code is typed with its brackets open, so no search for a closing one runs further than this. */
export const longestCall = 4000;

/** A source file as far as it can be read without parsing its language. */
export class SourceFile {
  /** The text at the same offsets, with comments blanked and each string as `"___"`, so that a match is code. */
  readonly code: string;

  constructor(
    readonly text: string,
    readonly language: Language,
    readonly file = '',
  ) {
    this.code = text.replace(notCode[language], blanked);
  }

  codeOf({ start, end }: SourceRange): string {
    return this.code.slice(start, end);
  }

  trimmed({ start, end }: SourceRange): SourceRange {
    const code = this.code.slice(start, end);
    const from = start + code.length - code.trimStart().length;
    return { start: from, end: Math.max(from, start + code.trimEnd().length) };
  }

  /** The offset of the first of `stops` outside brackets, or of the bracket that closes what `from` lies in. */
  endOf(from: number, stops: string, limit = Math.min(from + longestCall, this.code.length)): number {
    for (let index = from, depth = 0; index < limit; index++) {
      const character = this.code.charAt(index);
      if (character === '(' || character === '[' || character === '{') depth++;
      else if (character === ')' || character === ']' || character === '}') {
        if (depth-- === 0) return index;
      } else if (depth === 0 && stops.includes(character)) return index;
    }
    return limit;
  }

  /** The parts between separators, from just after an opening bracket up to its closing one or to `limit`. */
  split(from: number, separator: string, limit = Math.min(from + longestCall, this.code.length)): SourceRange[] {
    const parts: SourceRange[] = [];
    for (let start = from; ;) {
      const end = this.endOf(start, separator, limit);
      parts.push(this.trimmed({ start, end }));
      if (end >= limit || this.code[end] !== separator) return parts.filter((part) => part.end > part.start);
      start = end + 1;
    }
  }

  /** The arguments of a call, or the members of an object, from just after the opening bracket. */
  members(from: number): { name: string | undefined; value: SourceRange }[] {
    return this.split(from, ',').map(({ start, end }) => {
      const label = /^(\w+|"_*")\s*(?::(?!:)|=(?![=>]))\s*/.exec(this.code.slice(start, Math.min(end, start + 100)));
      const name = label?.[1] && this.text.slice(start, start + label[1].length).replace(/['"]/g, '');
      return { name, value: { start: start + (label?.[0].length ?? 0), end } };
    });
  }

  /** The expression that starts at `from`, which may go on past a line that ends, or before one that starts, in an operator. */
  expressionAt(from: number): SourceRange {
    const limit = Math.min(from + longestCall, this.code.length);
    let end = this.endOf(from, ';,\r\n', limit);
    while (end < limit && /[\r\n]/.test(this.code.charAt(end))) {
      const goesOn =
        /(^|[+\\|?])$/.test(this.code.slice(from, end).trim()) ||
        /^\s*(\+|\?\?|\|\|)/.test(this.code.slice(end, end + 200));
      if (!goesOn) break;
      end = this.endOf(end + 1, ';,\r\n', limit);
    }
    return this.trimmed({ start: from, end });
  }
}
