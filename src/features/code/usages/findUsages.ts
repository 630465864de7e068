import { boundProperty } from './boundSettings';
import { usagesInBrokerFile } from './brokerFile';
import { Callers } from './callers';
import { mayHaveUsages, tableOf } from './calls';
import { bindingsInJndiFile, withOwnDefinitions } from './definitions';
import { usageOf } from './destination';
import type { Pattern } from './patterns';
import { readings, type Reading } from './readings';
import { SourceFile, type SourceRange } from './source';
import { isCode, type Language, type Markup, type Role, type Usage } from './usage';
import { Values } from './values';
import type { Surroundings } from './surroundings';
import { usagesInXml } from './xmlUsages';

const takers =
  /\b(?:[cC]reate(?:Shared)?(?:Durable)?(?:(Producer|Sender|Publisher)|Consumer|Receiver|Subscriber)(?:Async)?|(send|convertAndSend|to|toD|wireTap)|from|pollEnrich)\(\s*(?:await\s+)?([\w.]+)/g;

const calledOn = /(?<=(([\w$]+)(?:\(\))?[?!]{0,2}\s*\.\s*|new\s+))/y;
const assignedTo = /(?<=(\w+)(?: ?: ?\w+)?\s*=\s*(?:await\s+|\(\w+\)\s*|this\.)?)/y;
/** What a setter or a step of Spring Integration's DSL belongs to. */
const belongsTo =
  /(?<=(?:Jms\.(\w+)\((?:[^;()]|\([^;()]{0,200}\)){0,200}\)(?:\s*\.\w+\((?:[^;()]|\([^;()]{0,200}\)){0,200}\)){0,12}\s*\.|([cC]ontainer\w*)\.))/y;

interface Argument {
  value: SourceRange;
  /** Where the call has the name, which is not where its `value` is if that is in an object made elsewhere. */
  shown: SourceRange;
}

/** One pass over one file. */
class Scan {
  private readonly values: Values;
  private readonly callers = new Callers();
  private readonly answers = new Map<string, boolean>();
  private uses: Map<string | number, Set<Role>> | undefined;

  constructor(
    private readonly source: SourceFile,
    private readonly around: Surroundings,
  ) {
    this.values = new Values(source, around);
  }

  usagesAt(call: number, inside: number, pattern: Pattern): Usage[] {
    const [, target = '', receiver] = this.before(call, calledOn) ?? [];
    if (!this.applies(pattern, receiver)) return [];
    if (pattern.inFlow && !this.before(call, belongsTo)?.[1]) return [];
    if (pattern.beside?.test(this.source.text.slice(inside, this.source.endOf(inside, ''))) === false) return [];
    const spans = pattern.each
      ? this.source.members(inside).map(({ value }) => ({ value, shown: value }))
      : [this.argument(inside, pattern) ?? []].flat();
    return spans.flatMap(({ value, shown: { start, end } }) =>
      this.callers.valuesOf(this.values, value).flatMap((given) => {
        const name = this.read(given, inside, pattern);
        const roles = name && pattern.role === 'names' ? this.rolesOf(call, call - target.length) : [pattern.role];
        return roles.flatMap((role) => usageOf(name, { role, kind: pattern.kind, start, end }));
      }),
    );
  }

  private read(value: Reading, inside: number, { read, role, queue }: Pattern): Reading | undefined {
    const span = queue && this.argument(inside, queue)?.value;
    const bound = span && this.values.of(span)?.text;
    if (bound && bound !== value.text) return { ...value, text: `${value.text}::${bound}` };
    if (!read) return value;
    const property = (bean: string, path: string[]) =>
      boundProperty(this.values, bean.charAt(0).toUpperCase() + bean.slice(1), path, 0);
    const { configuration, defined } = this.around;
    return readings[read](value, { configuration, defined, role, property });
  }

  private before(offset: number, lookBehind: RegExp): RegExpExecArray | null {
    lookBehind.lastIndex = offset;
    return lookBehind.exec(this.source.code);
  }

  private applies({ mentions, on, sign }: Pattern, receiver: string | undefined): boolean {
    if (sign && !this.once(sign.source, () => sign.test(this.source.text))) return false;
    if (!mentions && !on) return true;
    if (mentions && this.once(mentions.source, () => mentions.test(this.source.text))) return true;
    if (!on || !receiver) return false;
    return on.test(receiver) || on.test(this.values.names.typeOf(receiver) ?? '');
  }

  private once(key: string, ask: () => boolean): boolean {
    const answer = this.answers.get(key) ?? ask();
    this.answers.set(key, answer);
    return answer;
  }

  private argument(
    inside: number,
    { at, keys = [], least = 0 }: Pick<Pattern, 'at' | 'keys' | 'least'>,
  ): Argument | undefined {
    const members = this.source.members(inside);
    const positional = members.filter(({ name }) => name === undefined);
    const keyed = keys.map((key) => members.find(({ name }) => name === key)).find(Boolean);
    const given = keyed ?? (members.length < least ? undefined : at.map((index) => positional[index]).find(Boolean));
    let value = given?.value;
    for (let depth = 0; given && value && depth < 3; depth++) {
      const code = this.source.codeOf(value);
      const object = (keys.length > 0 && /^[a-z_]\w*$/.test(code) && this.objectOf(code, value.start)) || value;
      const opening = /^(?:new\s*\w*\s*(?:\(\))?\s*)?\{/.exec(this.source.codeOf(object));
      if (!opening)
        return { value, shown: value.start >= given.value.start && value.end <= given.value.end ? value : given.value };
      const inner = this.source.members(object.start + opening[0].length);
      value = inner.find((member) => keys.includes(member.name ?? this.source.codeOf(member.value)))?.value;
    }
    return undefined;
  }

  /** Functions often each have options of the same name, and then the last before the call is meant. */
  private objectOf(name: string, offset: number): SourceRange | undefined {
    const { names } = this.values;
    const near = names.isParameter(name) ? [] : names.assignments(name, offset - 1000);
    const last = near.findLast(({ end }) => end < offset);
    const isObject = last && /^(?:new\b[^(]*(?:\(\))?\s*)?\{/.test(this.source.codeOf(last));
    return this.values.definition(name) ?? (isObject ? last : undefined);
  }

  /** What a destination is made for: the call around it, or those that later take its variable. */
  private rolesOf(call: number, offset: number): Role[] {
    const [, adapter = '', container] = /^(?:destination|setDestinationName)\b/.test(
      this.source.code.slice(call, call + 20),
    )
      ? (this.before(call, belongsTo) ?? [])
      : [];
    if (adapter.startsWith('outbound')) return ['sends'];
    if (container || /^(?:inbound|messageDriven|container)/.test(adapter)) return ['listens'];
    if (!this.uses) {
      this.uses = new Map();
      for (const { 0: whole, 1: makes, 2: sends, 3: taken = '', index } of this.source.code.matchAll(takers)) {
        for (const key of [taken.replace(/^this\./, ''), index + whole.length - taken.length])
          this.uses.set(key, (this.uses.get(key) ?? new Set<Role>()).add((makes ?? sends) ? 'sends' : 'listens'));
      }
    }
    const variable = this.before(offset, assignedTo)?.[1] ?? '';
    return [...(this.uses.get(offset) ?? this.uses.get(variable) ?? ['names' as const])];
  }
}

function usagesInCode(source: SourceFile, around: Surroundings): Usage[] {
  const table = tableOf(source.language);
  const scan = new Scan(source, around);
  return [...source.code.matchAll(table.calls)].flatMap(({ 1: head = '', 2: call = '', index }) => {
    // Two patterns for one call are two ways to know it.
    const [first = [], ...others] = (table.byCall.get(call) ?? []).map((pattern) =>
      scan.usagesAt(index - head.length, index + 1, pattern),
    );
    return [
      ...first,
      ...others.flat().filter(({ name, role }) => !first.some((each) => each.name === name && each.role === role)),
    ];
  });
}

/** Every place in a file that names a queue or address, in order. A string that merely looks like a name is none. */
export function findUsages(
  text: string,
  language: Exclude<Language | Markup, 'yaml'>,
  project: Surroundings,
  file = '',
): Usage[] {
  if (!mayHaveUsages(text, language)) return [];
  const around = withOwnDefinitions(text, language, project);
  const found = isCode(language)
    ? usagesInCode(new SourceFile(text, language, file), around)
    : language === 'jndi'
      ? bindingsInJndiFile(text).flatMap((binding) => usageOf(binding, { ...binding, role: 'names' }))
      : language === 'broker'
        ? [...usagesInBrokerFile(text), ...usagesInXml(text, around).filter(({ role }) => role !== 'names')]
        : usagesInXml(text, around);
  return found.sort((a, b) => a.start - b.start);
}
