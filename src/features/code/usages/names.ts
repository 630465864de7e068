import type { SourceFile, SourceRange } from './source';

/** An annotation through which a framework sets a field or a parameter. `from` is just inside its bracket. */
export interface Injection {
  annotation: string;
  from: number;
}

export interface Import {
  /** A path without an ending, such as `config/queues`, or the name of a class. */
  module: string;
  /** `undefined` where the name stands for the whole module. */
  member: string | undefined;
}

/** These find a rare sign and then look back from it, which is several times faster than trying every word. */
const assignment =
  /=(?![=>])(?<=([(,]\s*)?(?<![\w$])([A-Za-z_$][\w$]*)(?: ?: ?[\w.?<>[\]]+|\s*\{ ?get;[\w; ]*\})?\s*(\+?)=)/g;
const signature =
  /(?:\{|=>|->)(?<=(?:(\w*) ?\(([^(){};]{1,400})\)(?:\s*(?::|throws )[^=;{()]{1,100})?\s*(?:\{|=>|->)|([\w$]+) ?[=-]>))/g;
const pythonSignature = /\b(?:(def) \w+\(([^()]{1,400})|(?:for|lambda|as) ([\w, ]{1,100}))/g;
const conditions = ['if', 'while', 'switch', 'when', 'synchronized', 'lock'];

/** `"./config/queues.js"` and `app.config.queues` end in the same module. */
function moduleOf(written: string, separator: string): string {
  const parts = written.replace(/\.[cm]?[jt]sx?$/, '').split(separator);
  return parts.filter((part) => /^[\w-]/.test(part)).join('/');
}

/** What the names in a file stand for. Each index is made when it is first needed. */
export class Names {
  private assigned: Map<string, number[]> | undefined;
  private declared: Map<string | undefined, number> | undefined;
  private parameters: Set<string> | undefined;
  private injected: Map<string, Injection> | undefined;
  private variables: Map<string, string> | undefined;
  private readonly types = new Map<string, string | undefined>();
  private imported: Map<string, Import> | undefined;

  constructor(private readonly source: SourceFile) {}

  /** The expressions that are assigned to a name, from `after` on. */
  assignments(name: string, after = 0): SourceRange[] {
    this.assigned ??= this.indexAssignments();
    const offsets = (this.assigned.get(name) ?? []).filter((offset) => offset > after);
    return offsets.slice(0, 4).map((offset) => this.source.expressionAt(offset));
  }

  /** Whether some function or loop of the file has a variable of this name, which would hide a constant. */
  isParameter(name: string): boolean {
    this.parameters ??= this.indexParameters();
    return this.parameters.has(name);
  }

  injection(name: string): Injection | undefined {
    this.injected ??= this.indexInjections();
    return this.injected.get(name);
  }

  /** The environment variable behind a name of `const { QUEUE: name } = process.env`. */
  variableOf(name: string): string | undefined {
    const { code, language } = this.source;
    this.variables ??= new Map(
      [
        ...(language === 'script'
          ? code.matchAll(/process\.env(?![.[])(?<=\{([^{}]{1,2000})\}\s*=\s*process\.env)/g)
          : []),
      ]
        .flatMap(({ 1: list = '' }) => [...list.matchAll(/(?:^|,)\s*(\w+)(?:\s*:\s*(\w+))?/g)])
        .map(({ 1: key = '', 2: local = key }) => [local, key]),
    );
    return this.variables.get(name);
  }

  importOf(name: string): Import | undefined {
    this.imported ??= this.indexImports();
    return this.imported.get(name);
  }

  /** The classes and modules all of whose members are imported. */
  wildcards(): string[] {
    this.imported ??= this.indexImports();
    return [...this.imported].flatMap(([name, { module }]) => (name.startsWith('*') ? [module] : []));
  }

  /** Where a class, object or enumeration of this name is declared. */
  declaration(name: string): number | undefined {
    this.declared ??= new Map(
      [...this.source.code.matchAll(/\b(?:class|object|enum|interface|namespace) (?!class )(\w+)/g)].map(
        ({ 1: own, index }) => [own, index],
      ),
    );
    return this.declared.get(name);
  }

  /** The class that a variable is declared or made with, where the file gives just one. `IOptions<T>` counts as `T`. */
  typeOf(name: string): string | undefined {
    if (!this.types.has(name)) {
      const word = name.replaceAll('$', '\\$');
      const declared = String.raw`\b${word}\b(?<=\b(?:IOptions\w*<)?([A-Z]\w*)>?\??\s+${word})`;
      const given = String.raw`\b${word}(?: ?: ?([A-Z]\w*)|\s*=\s*(?:new\s+)?(?:\w+\.)?([A-Z]\w*)\(|\s*=[^;=]{0,200}\.Get<(\w+)>)`;
      const all = (pattern: string) =>
        new Set([...this.source.code.matchAll(new RegExp(pattern, 'g'))].map((match) => match.slice(1).find(Boolean)));
      const [only, second] = [all(declared), all(given)].find(({ size }) => size > 0) ?? [];
      this.types.set(name, second ? undefined : only);
    }
    return this.types.get(name);
  }

  private indexAssignments(): Map<string, number[]> {
    const { code } = this.source;
    const found = new Map<string, number[]>();
    for (let match = assignment.exec(code); match; match = assignment.exec(code)) {
      const { 1: listed, 2: name = '', 3: adds, index } = match;
      // After a bracket or a comma comes a named argument, unless it is spelt as a member of an enumeration.
      if (listed && /^[a-z]/.test(name)) continue;
      const offsets = found.get(name) ?? [];
      // A variable changed by `+=` is no constant, and an expression that starts at "=" has no value.
      offsets.push(adds ? index : index + 1);
      found.set(name, offsets);
    }
    const exported = this.source.language === 'script' && /\bexport default /.exec(code);
    if (exported) found.set('exports', [exported.index + exported[0].length]);
    return found;
  }

  private indexParameters(): Set<string> {
    const { code, language } = this.source;
    const found = new Set<string>();
    for (const [, word = '', list, single] of code.matchAll(language === 'python' ? pythonSignature : signature)) {
      if (conditions.includes(word)) continue;
      for (const name of (list ?? single ?? '').replace(/=[^,]*/g, '').split(/[^\w$]+/)) found.add(name);
    }
    return found;
  }

  private indexInjections(): Map<string, Injection> {
    const { code, language } = this.source;
    const found = new Map<string, Injection>();
    if (language !== 'java' && language !== 'kotlin') return found;
    const declared = language === 'kotlin' ? /^[^;{=]*?(\w+)\s*:/ : /^[^;{=]*?\bString\s+(\w+)/;
    for (const { 0: whole, 1: annotation = '', index } of code.matchAll(/@(?:\w+:)?(Value|ConfigProperty)\s*\(/g)) {
      const from = index + whole.length;
      const end = this.source.endOf(from, '');
      const name = declared.exec(code.slice(end, end + 120))?.[1];
      if (name) found.set(name, { annotation, from });
    }
    return found;
  }

  private indexImports(): Map<string, Import> {
    const { text, language } = this.source;
    const found = new Map<string, Import>();
    const addAll = (list: string, module: string) => {
      for (const item of list.split(',')) {
        const [member = '', local = member] = item.trim().split(/\s+as\s+|\s*:\s*/);
        found.set(member === '*' ? `*${module}` : local, { module, member });
      }
    };
    if (language === 'script') {
      const statement =
        /\b(?:import|const|let|var)\s+(?:\{([^{}]{1,2000})\}|(?:\* as )?([\w$]+))\s*(?:from|= ?require\()\s*['"]([.@~][^'"]*)/g;
      for (const [, list, whole = '', path = ''] of text.matchAll(statement)) {
        if (list) addAll(list, moduleOf(path, '/'));
        else found.set(whole, { module: moduleOf(path, '/'), member: undefined });
      }
    } else if (language === 'python') {
      for (const [, path = '', local = path] of text.matchAll(/^import ([\w.]+)(?: as (\w+))?/gm))
        found.set(local, { module: moduleOf(path, '.'), member: undefined });
      for (const [, path = '', wrapped, list = ''] of text.matchAll(
        /^from ([\w.]+) import (?:\(([^()]*)\)|([^#\r\n]*))/gm,
      ))
        addAll(wrapped ?? list, moduleOf(path, '.'));
    } else {
      for (const [, path = ''] of text.matchAll(/^(?:import|using) +(?:static +)?([\w.]+\*?)/gm)) {
        const parts = path.replace('.Companion', '').split('.');
        const [owner = '', member = ''] = language === 'csharp' ? [parts.at(-1), '*'] : parts.slice(-2);
        if (/^[A-Z]/.test(owner) && (language !== 'csharp' || text.includes(`static ${path}`))) addAll(member, owner);
      }
      // A class has the constants of those that it extends.
      for (const [, list = ''] of this.source.code.matchAll(
        /\b(?:extends|implements|class \w+ ?:) ([A-Z]\w*(?:, ?[A-Z]\w*)*)/g,
      ))
        for (const owner of list.split(/, ?/)) addAll('*', owner);
    }
    return found;
  }
}
