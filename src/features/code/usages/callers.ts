import type { Filled } from '../discovery/configuration';
import { nameOf } from '../discovery/fileKinds';
import { functionsOf, parametersOf, type FunctionRange } from './functions';
import type { SourceFile, SourceRange } from './source';
import type { Values } from './values';

/** For one file. `steps` counts the expressions and calls that are looked at, and `names` those that one call shows. */
export const callerLimits = { depth: 6, steps: 1000, names: 12, overloads: 8, scope: 50_000 };

const receiverBefore = /(?<=([\w$]+)(?:\([^()]{0,200}\))?[?!]?\s*(\.)\s*|(\.)\s*|)/y;
const listOpening =
  /^(?:(?:new\s*\w*\[\]\s*|new List<\w+>\s*)\{|\{(?=\s*"_*"\s*[,}])|\[|(?:List\.of|Set\.of|Arrays\.asList|listOf|arrayOf)?\()/;
const wordOf = (name: string) => name.replaceAll('$', '\\$');

/** `list` asks for the members of an array that is written out. */
interface Step {
  depth: number;
  list: boolean;
}

/** Follows a name that `Values` cannot tell: into the scope that it is used in, and from a parameter to the callers. */
export class Callers {
  private readonly functions = new Map<SourceFile, FunctionRange[]>();
  private steps = callerLimits.steps;

  /** Each text that an expression is known to take. It may take others as well. */
  valuesOf(values: Values, span: SourceRange, { depth, list }: Step = { depth: 0, list: false }): Filled[] {
    const value = !list && values.of(span);
    if (value) return [value];
    if (depth > callerLimits.depth || this.steps-- <= 0) return [];
    const { source } = values;
    const code = source.codeOf(span);
    const opening = list && listOpening.exec(code)?.[0];
    if (opening) {
      const from = span.start + opening.length;
      const members = source.endOf(from, '') === span.end - 1 ? source.split(from, ',') : [];
      return members.flatMap((member) => values.of(member) ?? []);
    }
    const indexed = !list && /^([\w$.]+)\[[a-z]\w*\]$/.exec(code)?.[1];
    if (indexed)
      return this.valuesOf(
        values,
        { start: span.start, end: span.start + indexed.length },
        { depth: depth + 1, list: true },
      );

    const path = (list ? code : values.unknownIn(span)) ?? '';
    const [, own, name] = /^(this\.|self\.)?([\w$]+)$/.exec(path) ?? [];
    if (!name) return [];
    const next = { depth: depth + 1, list };
    const given = own ? this.ofField(values, name, next) : this.ofVariable(values, name, span.start, next);
    const distinct = [...new Map(given.map((each) => [each.text, each])).values()].slice(0, callerLimits.names);
    return list ? distinct : distinct.flatMap((each) => values.assuming(path, each, span) ?? []);
  }

  private ofField(values: Values, name: string, step: Step): Filled[] {
    const [only, second] = values.names.assignments(name);
    return only && !second ? this.valuesOf(values, only, step) : [];
  }

  private ofVariable(values: Values, name: string, offset: number, step: Step): Filled[] {
    const { source, names } = values;
    const word = wordOf(name);
    const hidden = new RegExp(
      String.raw`\b${word}\b[\w\s,:]{0,60}\)?\s*[-=]>|\b(?:for|foreach|lambda|catch)\b[^;{}\n]{0,60}?\b${word}\s*(?:[:,]|in\b|of\b)|\bas ${word}\b`,
      'g',
    );
    const loop = new RegExp(String.raw`for(?:each)? ?(?:\((?:\w+ )*)?${word}\s*(?::|in\b|of\b)`, 'y');
    const around = this.functionsIn(source).filter(({ body, end }) => body <= offset && offset <= end);
    for (const scope of [...around.toReversed(), undefined]) {
      const body = scope?.body ?? 0;
      if (offset - body > callerLimits.scope && (scope || around.length === 0)) return [];
      const assigned = names
        .assignments(name, body)
        .filter((span) => span.end <= offset && source.codeOf(span) !== name);
      const binding =
        scope || around.length === 0 ? [...source.code.slice(body, offset).matchAll(hidden)].at(-1) : undefined;
      if (binding) {
        loop.lastIndex = body + binding.index;
        if (step.list || assigned.length > 0 || !loop.test(source.code)) return [];
        const list = source.trimmed({ start: loop.lastIndex, end: source.endOf(loop.lastIndex, ':') });
        return this.valuesOf(values, list, { ...step, list: true });
      }
      if (!scope) break;
      const parameters = parametersOf(source, scope);
      const index = parameters.findIndex((each) => each.name === name);
      if (index >= 0) return assigned.length > 0 ? [] : this.ofParameter(values, scope, index, step);
      if (parameters.some((each) => !each.name && each.code.includes(name))) return [];
      const [only, second] = assigned;
      if (only) return second ? [] : this.valuesOf(values, only, step);
    }
    // In Kotlin and JavaScript, a function that the index does not know may lie around this one.
    const isOuter = around.length > 0 && source.language !== 'kotlin' && source.language !== 'script';
    return step.list || isOuter ? this.ofField(values, name, step) : [];
  }

  private ofParameter(values: Values, called: FunctionRange, index: number, step: Step): Filled[] {
    const { source } = values;
    const parameters = parametersOf(source, called);
    const overloads = this.functionsIn(source).filter(
      ({ name, owner }) => name === called.name && owner === called.owner,
    );
    if (overloads.length > callerLimits.overloads) return [];
    const alike = overloads.filter((each) => parametersOf(source, each).length === parameters.length);
    if (/^(?:|function|async|main|Main)$/.test(called.name) || alike.length > 1) return [];
    const module = nameOf(source.file).replace(/\.\w+$/, '');
    const users = module ? values.around.users(module.replace(/(?<=.)Impl$/, '')) : [];
    const { name, usual } = parameters[index] ?? {};

    return [source, ...users.filter(({ file }) => file !== source.file)].flatMap((user) =>
      [...user.code.matchAll(new RegExp(String.raw`(?<![\w$])${wordOf(called.name)}\s*\(`, 'g'))].flatMap((call) => {
        const inside = call.index + call[0].length;
        const caller = values.in(user);
        if (this.steps-- <= 0 || this.functionsIn(user).some(({ start }) => start === inside - 1)) return [];
        if (!this.reaches(caller, call.index, called, user === source ? undefined : module)) return [];
        const members = user.members(inside);
        const exact = overloads.length > 1 || source.language === 'java';
        if (exact ? members.length !== parameters.length : members.length > parameters.length) return [];
        const given = members.find((each) => each.name === name) ?? members.filter((each) => !each.name)[index];
        if (given) return this.valuesOf(caller, given.value, step);
        return (usual && !step.list ? values.of(usual) : undefined) ?? [];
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
