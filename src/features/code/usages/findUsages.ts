import { usagesInBrokerFile } from './brokerFile';
import { mayHaveUsages, tableOf } from './calls';
import { destinationOf } from './destination';
import type { Pattern } from './patterns';
import { SourceFile, type SourceRange } from './source';
import type { Language, Role, Usage } from './usage';
import { Values, type Surroundings } from './values';

const takers =
  /\b(?:[cC]reate(?:Shared)?(?:Durable)?(?:(Producer|Sender|Publisher)|Consumer|Receiver|Subscriber)(?:Async)?|(send|convertAndSend))\(\s*(?:await\s+)?([\w.]+)/g;

const calledOn = /(?<=(([\w$]+)(?:\(\))?[?!]{0,2}\s*\.\s*|new\s+))/y;
const assignedTo = /(?<=(\w+)(?: ?: ?\w+)?\s*=\s*(?:await\s+|\(\w+\)\s*|this\.)?)/y;

/** One pass over one file. */
class Scan {
  private readonly values: Values;
  private readonly answers = new Map<string, boolean>();
  private uses: Map<string | number, Set<Role>> | undefined;

  constructor(
    private readonly source: SourceFile,
    private readonly around: Surroundings,
  ) {
    this.values = new Values(source, around);
  }

  usagesAt(call: number, inside: number, pattern: Pattern): Usage[] {
    const { configuration } = this.around;
    const [, target = '', receiver] = this.before(call, calledOn) ?? [];
    if (!this.applies(pattern, receiver)) return [];
    const span = this.argument(inside, pattern);
    const value = span && this.values.of(span.value);
    const name = value && pattern.read ? pattern.read(value, { configuration, role: pattern.role }) : value;
    const destination = name && destinationOf(name.text, pattern.kind);
    if (!span || !destination) return [];
    const roles = pattern.role === 'names' ? this.rolesOf(call - target.length) : [pattern.role];
    // Spreading the two objects would take a tenth of a scan's time.
    const { name: found, written, kind } = destination;
    const { start, end } = span.shown;
    return roles.map((role) => ({ name: found, written, kind, start, end, role, source: name.source }));
  }

  private before(offset: number, lookBehind: RegExp): RegExpExecArray | null {
    lookBehind.lastIndex = offset;
    return lookBehind.exec(this.source.code);
  }

  private applies({ mentions, on }: Pattern, receiver: string | undefined): boolean {
    if (!mentions && !on) return true;
    if (mentions && this.once(mentions.source, () => mentions.test(this.source.text))) return true;
    if (!on || !receiver) return false;
    const declared = () => {
      const name = receiver.replaceAll('$', '\\$');
      const types = this.source.code.matchAll(
        new RegExp(String.raw`\b${name}\b(?: ?: ?(\w+))?(?<=(\w+)\s+${name}|: ?\w+)`, 'g'),
      );
      return [...types].some(([, after, before]) => on.test(after ?? before ?? ''));
    };
    return on.test(receiver) || this.once(`${on.source} ${receiver}`, declared);
  }

  private once(key: string, ask: () => boolean): boolean {
    const answer = this.answers.get(key) ?? ask();
    this.answers.set(key, answer);
    return answer;
  }

  /** `shown` is where the call has the name, which is not where its `value` is if that is in an object made elsewhere. */
  private argument(
    inside: number,
    { at, keys = [], least = 0 }: Pattern,
  ): { value: SourceRange; shown: SourceRange } | undefined {
    const members = this.source.members(inside);
    const positional = members.filter(({ name }) => name === undefined);
    const keyed = members.find(({ name }) => keys.includes(name ?? ''));
    const given = keyed ?? (members.length < least ? undefined : at.map((index) => positional[index]).find(Boolean));
    let value = given?.value;
    for (let depth = 0; given && value && depth < 3; depth++) {
      const code = this.source.codeOf(value);
      const object = (keys.length > 0 && /^[a-z_]\w*$/.test(code) && this.values.definition(code)) || value;
      const opening = /^(?:new\s*\w*\s*(?:\(\))?\s*)?\{/.exec(this.source.codeOf(object));
      if (!opening)
        return { value, shown: value.start >= given.value.start && value.end <= given.value.end ? value : given.value };
      const inner = this.source.members(object.start + opening[0].length);
      value = inner.find((member) => keys.includes(member.name ?? this.source.codeOf(member.value)))?.value;
    }
    return undefined;
  }

  /** What a destination is made for: the call around it, or those that later take its variable. */
  private rolesOf(offset: number): Role[] {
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

/** Every place in a file that names a queue or address, in order. A string that merely looks like a name is none. */
export function findUsages(text: string, language: Language | 'xml', around: Surroundings): Usage[] {
  if (language === 'xml') return usagesInBrokerFile(text).sort((a, b) => a.start - b.start);
  const table = tableOf(language);
  if (!mayHaveUsages(text, language)) return [];
  const source = new SourceFile(text, language);
  const scan = new Scan(source, around);
  return [...source.code.matchAll(table.calls)]
    .flatMap(({ 1: head = '', 2: call = '', index }) =>
      (table.byCall.get(call) ?? []).flatMap((pattern) => scan.usagesAt(index - head.length, index + 1, pattern)),
    )
    .sort((a, b) => a.start - b.start);
}
