import type { Filled } from '../discovery/configuration';
import { boundProperty, boundSetting } from './boundSettings';
import { Names } from './names';
import type { SourceFile, SourceRange } from './source';
import type { FileValues, Surroundings } from './surroundings';

/** Constants may refer to each other in a circle. */
export const longestChain = 12;

const escapes: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
const variable =
  /^(?:process\.env\.(\w+)$|(?:process\.env|os\.environ)\[|(?:(?:os\.)?(?:environ\.get|getenv)|System\.get(?:env|Property)|\w*[eE]nv\w*\.get(?:Required)?Property|Environment\.GetEnvironmentVariable)\()/;
const wrapper =
  /^(?:new\s+(?:\w+\.)*(?:(?:ActiveMQ|Jms|Nms)(?:Queue|Topic)|Uri|URI|SimpleString)|SimpleString\.\w+|String|str|int|Number|(?:Integer\.)?parseInt|int\.Parse)?\(/;
/** A read of .NET's configuration, of Java properties or of NestJS's, in which every string is a part of the key. */
const setting =
  /^(?:[\w.]*(?:[cC]onfig|AppSettings)\w*(?:\.Get(?:Required)?Section\([^()]+\))*(?:\[[^[\]]+\](?:\.ToString\(\))?|\.(?:GetValue<\w+>|GetConnectionString|get(?:<\w+>)?)\([^(),]+\)|(?<=\))\.Value)|[\w.]*(?:[pP]rop|[cC]onf)\w*\.getProperty\([^(),]+\))$/;
const chain = /^[A-Za-z_$][\w$]*(?:[?!]{0,2}\.[\w$]+(?:\(\))?|\["_*"\])+$/;

/** Works out the text that an expression stands for. Where it cannot be sure, it gives `undefined`. */
export class Values implements FileValues {
  private readonly known = new Map<string, Filled | undefined>();

  constructor(
    readonly source: SourceFile,
    readonly around: Surroundings,
    private readonly others = new Map<SourceFile, Values>(),
    readonly names = new Names(source),
  ) {
    if (!others.has(source)) others.set(source, this);
  }

  /** The values of another file of the project. */
  in(source: SourceFile): Values {
    return this.others.get(source) ?? new Values(source, this.around, this.others);
  }

  /** The value of an expression if one name in it had this value. */
  assuming(name: string, value: Filled, span: SourceRange): Filled | undefined {
    const values = new Values(this.source, this.around, this.others, this.names);
    values.known.set(name, value);
    return values.of(span);
  }

  /** The first name in an expression that has no value. */
  unknownIn(span: SourceRange): string | undefined {
    const values = new Values(this.source, this.around, this.others, this.names);
    values.of(span);
    return [...values.known].find(([, value]) => !value)?.[0];
  }

  of(span: SourceRange, depth = 0): Filled | undefined {
    if (depth > longestChain) return undefined;
    const code = this.source.codeOf(span).replace(/(?:\s+as\s+\w+|!+)$/, '');
    const end = span.start + code.length;
    if (/^(?:[fru$@]{1,2})?"_*"$/.test(code)) return this.literal({ start: span.start, end }, depth);
    if (/^[A-Za-z_$][\w$]*(?:\.[\w$]+)*$/.test(code) && !code.startsWith('process.env.'))
      return this.named(code, depth);
    if (/^\d+$/.test(code)) return this.around.numbers ? { text: code } : undefined;
    const isChain = chain.test(code) && !variable.test(code);
    const path = isChain && this.source.text.slice(span.start, end).replace(/\[['"](\w+)['"]\]/g, '.$1');
    const member = path ? this.named(path.replace(/\(\)|[?!]/g, ''), depth) : undefined;
    if (!member && setting.test(code) && !variable.test(code)) return this.setting(code, span.start, depth);
    if (isChain) return member;

    const fallback = /\?\?|\|\||\?:|\bor\b/.exec(code);
    const split = span.start + (fallback?.index ?? 0);
    if (fallback && this.source.endOf(span.start, fallback[0].charAt(0), end) <= split) {
      const [first, second] = [
        { start: span.start, end: split },
        { start: split + 2, end },
      ].map((each) => this.source.trimmed(each));
      if (!first || !second || ![variable, setting].some((each) => each.test(this.source.codeOf(first))))
        return undefined;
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
    const named = /^nameof\((?:\w+\.)*(\w+)\)$/.exec(code)?.[1];
    if (named) return { text: named };
    const match = variable.exec(code) ?? wrapper.exec(code) ?? /^String\.format\(/.exec(code);
    if (!match) return undefined;
    if (match[1]) return this.around.configuration.get(match[1]);
    const from = start + match[0].length;
    if (this.source.endOf(from, '') !== start + code.length - 1) return undefined;
    const [first, ...rest] = this.source.members(from).map(({ value }) => this.of(value, depth + 1));
    if (variable.test(code)) return first && (this.around.configuration.get(first.text) ?? rest[0]);
    if (!first || !code.startsWith('String.format')) return first;
    const parts = first.text.split('%s').map((text) => (text.includes('%') ? undefined : { text }));
    return joined(parts.flatMap((part, index) => (index === 0 ? [part] : [rest[index - 1], part])));
  }

  private setting(code: string, start: number, depth: number): Filled | undefined {
    const parts = [...code.matchAll(/[([]([^()[\]]+)/g)].map(({ 0: whole, index }) =>
      this.of(this.source.trimmed({ start: start + index + 1, end: start + index + whole.length }), depth + 1),
    );
    const key = joined(parts.flatMap((part, index) => (index === 0 ? [part] : [{ text: '.' }, part])))?.text;
    const section = code.includes('GetConnectionString') ? 'ConnectionStrings.' : '';
    return key ? this.around.configuration.get(section + key) : undefined;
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
      return deeper.length > 0 ? this.lookUp([second, ...deeper], depth) : this.variable(second, depth);
    const variable = this.names.variableOf(first);
    const set =
      second === undefined && (variable ? this.around.configuration.get(variable) : boundSetting(this, first, depth));
    if (set && !this.names.isParameter(first)) return set;
    // The default in `{ QUEUE: name = 'a' }` reads as an assignment to QUEUE, with a type.
    if (variable && second === undefined && !this.names.isParameter(first)) return this.variable(variable, depth);
    if (second === undefined && (this.names.injection(first) ?? this.names.assignments(first)[0])) {
      const hidden = /^[a-z_]/.test(first) && !this.names.injection(first) && this.names.isParameter(first);
      return hidden ? undefined : this.variable(first, depth);
    }
    if (second !== undefined) {
      const declared = this.names.declaration(first);
      const member = declared === undefined ? undefined : this.memberAfter(declared, rest);
      const object = this.definition(first);
      const found = member ?? (object && this.within(object, rest));
      if (found) return this.of(found, depth);
      const type = this.names.typeOf(first);
      if (type) return boundProperty(this, type, rest, depth);
    }
    const exported = this.source.language === 'script' && this.isModule && this.definition('exports');
    const property = exported && this.within(exported, [first, ...rest]);
    if (property) return this.of(property, depth);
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
    return inOwnFile && /^[A-Z]/.test(first)
      ? this.declaring(first)?.named([first, ...rest].join('.'), depth)
      : undefined;
  }

  /** Whether another file's expression led here. */
  private get isModule(): boolean {
    return this.others.keys().next().value !== this.source;
  }

  variable(name: string, depth: number): Filled | undefined {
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
    const bound = boundSetting(this, name, depth);
    if (bound) return bound;
    const spans = this.names.assignments(name);
    const values = spans.map((span) => this.of(span, depth));
    return spans.length < 4 && values.every((value) => value?.text === values[0]?.text) ? values[0] : undefined;
  }

  /** The member of a class that is declared at `offset`, through the classes nested in it. */
  private memberAfter(offset: number, [name = '', ...rest]: string[]): SourceRange | undefined {
    if (name === 'Companion') return this.memberAfter(offset, rest);
    const nested = rest.length > 0 ? this.names.declaration(name) : undefined;
    if (nested !== undefined) return this.memberAfter(nested, rest);
    if (rest.length === 0 || rest.join() === 'value') {
      const [assigned] = this.names.assignments(name, offset);
      if (assigned || rest.length === 0) return assigned;
    }
    // A constant of a Java enumeration that has one field, read through its getter.
    const { code } = this.source;
    const field = rest.length === 1 && /^(?:get(\w+)|(value))$/.exec(rest.join())?.slice(1).join('');
    if (!field || !code.startsWith('enum', offset) || !/^\w+$/.test(name)) return undefined;
    const constant = new RegExp(String.raw`\b${name}\(("_*")\)`, 'd').exec(code.slice(offset))?.indices?.[1];
    return constant && new RegExp(String.raw`\bString ${field};`, 'i').test(code)
      ? { start: offset + constant[0], end: offset + constant[1] }
      : undefined;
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

  /** The file that declares a class. In C# and Kotlin, it need not be named for it. */
  declaring(type: string): Values | undefined {
    if (this.names.declaration(type) !== undefined) return this;
    const own = this.other(type);
    if (own || !['csharp', 'kotlin'].includes(this.source.language)) return own;
    const users = this.around.users(type).map((source) => this.in(source));
    const [only, second] = users.filter(({ names }) => names.declaration(type) !== undefined);
    return second ? undefined : only;
  }

  private other(module: string): Values | undefined {
    const source = module ? this.around.module(module) : undefined;
    return source && this.in(source);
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
