import type { Configuration, Filled } from '../discovery/configuration';
import { Names } from './names';
import type { SourceFile, SourceRange } from './source';

/** What lies around a file. `module` gives another file of the project, where that has been read. */
export interface Surroundings {
  configuration: Configuration;
  module(name: string): SourceFile | undefined;
}

/** Constants may refer to each other in a circle. */
export const longestChain = 12;

const escapes: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
const variable =
  /^(?:process\.env\.(\w+)$|(?:process\.env|os\.environ)\[|(?:(?:os\.)?(?:environ\.get|getenv)|System\.getenv|Environment\.GetEnvironmentVariable)\()/;
const wrapper = /^(?:new\s+(?:\w+\.)*(?:ActiveMQ|Jms|Nms)(?:Queue|Topic)|String)?\(/;

/** Works out the text that an expression stands for. Where it cannot be sure, it gives `undefined`. */
export class Values {
  private readonly names: Names;
  private readonly known = new Map<string, Filled | undefined>();

  constructor(
    readonly source: SourceFile,
    private readonly around: Surroundings,
    private readonly others = new Map<SourceFile, Values>(),
  ) {
    this.names = new Names(source);
    others.set(source, this);
  }

  of(span: SourceRange, depth = 0): Filled | undefined {
    if (depth > longestChain) return undefined;
    const code = this.source.codeOf(span).replace(/(?:\s+as\s+\w+|!+)$/, '');
    const end = span.start + code.length;
    if (/^(?:[fru$@]{1,2})?"_*"$/.test(code)) return this.literal({ start: span.start, end }, depth);
    if (/^[A-Za-z_$][\w$]*(?:\.[\w$]+)*$/.test(code) && !code.startsWith('process.env.'))
      return this.named(code, depth);

    const fallback = /\?\?|\|\||\?:|\bor\b/.exec(code);
    const split = span.start + (fallback?.index ?? 0);
    if (fallback && this.source.endOf(span.start, fallback[0].charAt(0), end) <= split) {
      const [first, second] = [
        { start: span.start, end: split },
        { start: split + 2, end },
      ].map((each) => this.source.trimmed(each));
      if (!first || !second || !variable.test(this.source.codeOf(first))) return undefined;
      return this.of(first, depth + 1) ?? this.of(second, depth + 1);
    }
    const terms = this.source.split(span.start, '+', end);
    if (terms.length > 1) return joined(terms.map((term) => this.of(term, depth + 1)));
    return this.call(code, span.start, depth);
  }

  /** The one expression that a name is given, such as the object behind `open_receiver(options)`. */
  definition(name: string): SourceRange | undefined {
    const [only, second] = this.names.assignments(name);
    return second || this.names.isParameter(name) ? undefined : only;
  }

  /** An environment variable, which only an `.env` file or a default can give, or a bracket around a value. */
  private call(code: string, start: number, depth: number): Filled | undefined {
    const match = variable.exec(code) ?? wrapper.exec(code);
    if (!match) return undefined;
    if (match[1]) return this.around.configuration.get(match[1]);
    const from = start + match[0].length;
    if (this.source.endOf(from, '') !== start + code.length - 1) return undefined;
    const [first, second] = this.source.members(from).map(({ value }) => this.of(value, depth + 1));
    return variable.test(code) ? first && (this.around.configuration.get(first.text) ?? second) : first;
  }

  private literal({ start, end }: SourceRange, depth: number): Filled | undefined {
    const { text, language } = this.source;
    const [, prefix = '', mark = '', body] = /^([^'"`]*)("""|'''|['"`])([^]*)\2$/.exec(text.slice(start, end)) ?? [];
    if (body === undefined) return undefined;
    const holes =
      language === 'kotlin'
        ? /(?<!\\)\$(?:\{([^}]*)\}|([A-Za-z_]\w*))/
        : mark === '`'
          ? /(?<!\\)\$\{([^}]*)\}()/
          : /[f$]/.test(prefix) && /\{([^}]*)\}()/;
    const plain = (part: string) =>
      /[r@]/.test(prefix)
        ? part
        : part.replace(/\\(u[\da-f]{4}|.)/gi, (_, escape: string) =>
            escape.length > 1 ? String.fromCharCode(parseInt(escape.slice(1), 16)) : (escapes[escape] ?? escape),
          );
    const parts = holes ? body.split(holes) : [body];
    // Splitting gives each piece of text followed by the pattern's two groups.
    return joined(
      parts.map((part, index) =>
        index % 3 === 0 || !part ? { text: plain(part ?? '') } : this.named(part.trim(), depth),
      ),
    );
  }

  private named(path: string, depth: number): Filled | undefined {
    if (!this.known.has(path)) {
      this.known.set(path, undefined);
      if (/^[\w$.]+$/.test(path)) this.known.set(path, this.lookUp(path.split('.'), depth + 1));
    }
    return this.known.get(path);
  }

  private lookUp([first = '', ...rest]: string[], depth: number): Filled | undefined {
    const [second, ...deeper] = rest;
    if (second !== undefined && ['this', 'self', 'cls', 'Companion'].includes(first))
      return deeper.length > 0 ? undefined : this.variable(second, depth);
    if (second === undefined && (this.names.injection(first) ?? this.names.assignments(first)[0])) {
      const hidden = /^[a-z_]/.test(first) && !this.names.injection(first) && this.names.isParameter(first);
      return hidden ? undefined : this.variable(first, depth);
    }
    if (second !== undefined) {
      const declared = this.names.declaration(first);
      const member = declared === undefined ? undefined : this.memberAfter(declared, rest);
      const object = this.definition(first);
      if (member ?? object) return this.spanValue(member ?? (object && this.within(object, rest)), depth);
    }
    const imported = this.names.importOf(first);
    const inModule = (module: string, path: string[]) => this.other(module)?.named(path.join('.'), depth);
    if (imported) {
      const path = [imported.member ?? [], rest].flat();
      // Python's "from app import queues" may name a module as well as a member.
      const asModule = this.source.language === 'python' && second !== undefined;
      return inModule(imported.module, path) ?? (asModule ? inModule(first, rest) : undefined);
    }
    if (second === undefined)
      return /^[A-Z]/.test(first)
        ? this.names
            .wildcards()
            .map((module) => inModule(module, [first]))
            .find(Boolean)
        : undefined;
    const inOwnFile = !['script', 'python'].includes(this.source.language);
    return inOwnFile && /^[A-Z]/.test(first) ? inModule(first, [first, ...rest]) : undefined;
  }

  private variable(name: string, depth: number): Filled | undefined {
    const injection = this.names.injection(name);
    if (injection) {
      const members = this.source.members(injection.from);
      const get = (key: string) =>
        this.spanValue(members.find((member) => (member.name ?? 'value') === key)?.value, depth);
      const key = get(injection.annotation === 'Value' ? 'value' : 'name');
      const { configuration } = this.around;
      if (injection.annotation === 'Value') return key && configuration.fill(key.text);
      return key && (configuration.get(key.text) ?? get('defaultValue'));
    }
    const spans = this.names.assignments(name);
    const values = spans.map((span) => this.of(span, depth));
    return spans.length < 4 && values.every((value) => value?.text === values[0]?.text) ? values[0] : undefined;
  }

  /** The member of a class that is declared at `offset`, through the classes nested in it. */
  private memberAfter(offset: number, [name = '', ...rest]: string[]): SourceRange | undefined {
    if (name === 'Companion') return this.memberAfter(offset, rest);
    const nested = rest.length > 0 ? this.names.declaration(name) : undefined;
    if (nested !== undefined) return this.memberAfter(nested, rest);
    return rest.length === 0 || rest.join() === 'value' ? this.names.assignments(name, offset)[0] : undefined;
  }

  private within(object: SourceRange, [key, ...rest]: string[]): SourceRange | undefined {
    if (key === undefined) return object;
    const opening = /^(?:Object\.freeze\(\s*)?\{/.exec(this.source.codeOf(object));
    const member = opening && this.source.members(object.start + opening[0].length).find(({ name }) => name === key);
    return member ? this.within(member.value, rest) : undefined;
  }

  private spanValue(span: SourceRange | undefined, depth: number): Filled | undefined {
    return span && this.of(span, depth);
  }

  private other(module: string): Values | undefined {
    const source = module ? this.around.module(module) : undefined;
    return source && (this.others.get(source) ?? new Values(source, this.around, this.others));
  }
}

/** No broker takes a name this long, and constants can double at each step. */
export const longestName = 2000;

function joined(parts: (Filled | undefined)[]): Filled | undefined {
  const known = parts.filter((part) => part !== undefined);
  const text = known.map((part) => part.text).join('');
  if (known.length < parts.length || text.length > longestName) return undefined;
  return { text, source: known.find((part) => part.source)?.source };
}
