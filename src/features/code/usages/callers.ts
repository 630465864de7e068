import type { Filled } from '../discovery/configuration';
import { nameOf } from '../discovery/fileKinds';
import { functionsOf, parametersOf, type FunctionRange } from './functions';
import type { SourceFile, SourceRange } from './source';
import type { Values } from './values';

/** For one file: how far a name is followed, how many expressions are looked at, and how many names one call shows. */
export const callerLimits = { depth: 6, steps: 500, names: 12 };

const receiverBefore = /(?<=([\w$]+)(?:\([^()]{0,200}\))?[?!]?\s*(\.)\s*|(\.)\s*|)/y;
const wordOf = (name: string) => name.replaceAll('$', '\\$');

/** Follows a name that `Values` cannot tell: into the scope that it is used in, and from a parameter to the callers. */
export class Callers {
  private readonly functions = new Map<SourceFile, FunctionRange[]>();
  private steps = callerLimits.steps;

  /** Each text that an expression is known to take. It may take others as well. */
  valuesOf(values: Values, span: SourceRange, depth = 0): Filled[] {
    const value = values.of(span);
    if (value) return [value];
    if (depth > callerLimits.depth || this.steps-- <= 0) return [];
    const path = values.unknownIn(span) ?? '';
    const [, own, name] = /^(this\.|self\.)?([\w$]+)$/.exec(path) ?? [];
    if (!name) return [];
    const given = own ? this.ofField(values, name, depth) : this.ofVariable(values, name, span.start, depth);
    const distinct = [...new Map(given.map((each) => [each.text, each])).values()].slice(0, callerLimits.names);
    return distinct.flatMap((each) => values.assuming(path, each, span) ?? []);
  }

  private ofField(values: Values, name: string, depth: number): Filled[] {
    const [only, second] = values.names.assignments(name);
    return only && !second ? this.valuesOf(values, only, depth + 1) : [];
  }

  private ofVariable(values: Values, name: string, offset: number, depth: number): Filled[] {
    const { source, names } = values;
    const word = wordOf(name);
    const hidden = new RegExp(
      String.raw`\b${word}\b[\w\s,:]{0,60}\)?\s*[-=]>|\b(?:for|foreach|lambda|catch)\b[^;{}\n]{0,60}?\b${word}\s*(?:[:,]|in\b|of\b)|\bas ${word}\b`,
    );
    const around = this.functionsIn(source).filter(({ body, end }) => body <= offset && offset <= end);
    for (const scope of around.reverse()) {
      if (hidden.test(source.codeOf({ start: scope.body, end: offset }))) return [];
      const assigned = names
        .assignments(name, scope.body)
        .filter((span) => span.start < scope.end && source.codeOf(span) !== name);
      const parameters = parametersOf(source, scope);
      const index = parameters.findIndex((each) => each.name === name);
      if (index >= 0) return assigned.length > 0 ? [] : this.ofParameter(values, scope, index, depth);
      if (parameters.some((each) => !each.name && each.code.includes(name))) return [];
      const [only, second] = assigned;
      if (only) return second || only.end > offset ? [] : this.valuesOf(values, only, depth + 1);
    }
    const hasFields = source.language === 'java' || source.language === 'csharp';
    return hasFields && around.length > 0 ? this.ofField(values, name, depth) : [];
  }

  private ofParameter(values: Values, called: FunctionRange, index: number, depth: number): Filled[] {
    const { source } = values;
    const parameters = parametersOf(source, called);
    const overloads = this.functionsIn(source).filter(
      ({ name, owner }) => name === called.name && owner === called.owner,
    );
    const alike = overloads.filter((each) => parametersOf(source, each).length === parameters.length);
    if (/^(?:|function|async|main|Main)$/.test(called.name) || alike.length > 1) return [];
    const module = nameOf(source.file).replace(/\.\w+$/, '');
    const users = module ? values.around.users(module.replace(/(?<=.)Impl$/, '')) : [];
    const { name, usual } = parameters[index] ?? {};

    return [source, ...users.filter(({ file }) => file !== source.file)].flatMap((user) =>
      [...user.code.matchAll(new RegExp(String.raw`(?<![\w$])${wordOf(called.name)}\s*\(`, 'g'))].flatMap((call) => {
        const inside = call.index + call[0].length;
        const caller = values.in(user);
        if (this.steps <= 0 || this.functionsIn(user).some(({ start }) => start === inside - 1)) return [];
        if (!this.reaches(caller, call.index, called, user === source ? undefined : module)) return [];
        const members = user.members(inside);
        const exact = overloads.length > 1 || source.language === 'java';
        if (exact ? members.length !== parameters.length : members.length > parameters.length) return [];
        const given = members.find((each) => each.name === name) ?? members.filter((each) => !each.name)[index];
        if (given) return this.valuesOf(caller, given.value, depth + 1);
        return (usual && values.of(usual)) ?? [];
      }),
    );
  }

  /** Whether a call of that name is a call of that function. `module` is the function's, for a call in another file. */
  private reaches({ source, names }: Values, call: number, { name, owner }: FunctionRange, module?: string): boolean {
    if (name === owner) return module === undefined || names.declaration(name) === undefined;
    receiverBefore.lastIndex = call;
    const [, receiver, dot, otherDot] = receiverBefore.exec(source.code) ?? [];
    const isImported = (local: string) => {
      const imported = names.importOf(local);
      return [imported?.module.split('/').at(-1), imported?.member].includes(module ?? '\0');
    };
    if (!dot && !otherDot) return module === undefined || isImported(name);
    if (!receiver) return false;
    if (receiver === 'this' || receiver === 'self') return module === undefined;
    const types = owner ? [owner, `I${owner}`, owner.replace(/Impl$/, '')] : [];
    return isImported(receiver) || types.includes(receiver) || types.includes(names.typeOf(receiver) ?? '');
  }

  private functionsIn(source: SourceFile): FunctionRange[] {
    const found = this.functions.get(source) ?? functionsOf(source);
    this.functions.set(source, found);
    return found;
  }
}
