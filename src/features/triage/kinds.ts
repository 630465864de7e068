/** Sorts causes into kinds as they stream past. Kinds that turn out to be one failure are joined at the end. */
import { type Cause, isErrorCode } from '../../model/failure/failure';
import { type Call, callsIn } from '../../model/failure/trace';
import { areAlike, fits, piecesOf, templateOf, widened } from './wording';

export interface Kind {
  exception: string | null;
  /** The innermost frames that may be the application's. Only the workspace can tell which of them is. */
  calls: Call[];
  /** Where it has no frames: its text without ids. */
  template: string;
  /** The pieces that all its messages share. */
  pattern: string[];
  /** Of its first message. */
  sample: { message: string; text: string; keys: readonly string[] };
  /** The number of the first kind whose template is like its own. */
  family?: number;
  /** It stands for all the further templates of its family. */
  takesRest?: boolean;
}

/** Templates that differ in a few words. */
interface Family {
  words: string[];
  kinds: number[];
}

const mostKinds = 2000;
const mostCalls = 8;
const mostInFamily = 40;
const mostCachedChars = 2_000_000;
const longestSample = 16_384;
/** Past this, a kind keeps only the start of its sample. */
const mostWholeSamples = 200;

export const callKey = ({ method, frame }: Call): string =>
  `${method} ${frame?.path.at(-1) ?? ''}:${frame?.line ?? ''}`;

export class Kinds {
  private readonly all: Kind[] = [];
  private readonly byKey = new Map<string, number>();
  private readonly families = new Map<string | null, Family[]>();
  /** By length, since comparing a few long texts is quicker than hashing one. */
  private readonly stretches = new Map<number, { text: string; own: Call[]; key: string; first: Call[] }[]>();
  private cachedChars = 0;
  private changed = new Map<number, Kind>();

  /** Those that are new or have changed since the last call, by their numbers. */
  takeChanged(): Map<number, Kind> {
    const { changed } = this;
    this.changed = new Map();
    return changed;
  }

  numberOf(cause: Cause): number {
    const number = cause.stretches.length > 0 ? this.byFrames(cause) : this.byText(cause);
    const kind = this.all[number];
    if (kind && !fits(kind.pattern, cause.message))
      this.changed.set(number, Object.assign(kind, { pattern: widened(kind.pattern, piecesOf(cause.message)) }));
    return number;
  }

  private byFrames(cause: Cause): number {
    const stretches = cause.stretches.map((stretch) => this.read(stretch, cause.source.text.length));
    const hasOwn = stretches.some(({ own }) => own.length > 0);
    const first = stretches[0]?.first ?? [];
    const key = `f${cause.exception} ${hasOwn ? stretches.map((each) => each.key).join() : first.map(callKey).join()}`;
    const known = this.byKey.get(key);
    if (known !== undefined) return known;
    const calls = hasOwn ? stretches.flatMap(({ own }) => own).slice(0, mostCalls) : first;
    // Many ways lead to one line, and past half the room they are no longer told apart.
    if (this.all.length < mostKinds / 2) return this.add(key, cause, calls, '');
    const short = `f${cause.exception} ${calls.slice(0, 1).map(callKey).join()}`;
    return this.byKey.get(short) ?? this.add(short, cause, calls.slice(0, 1), '');
  }

  private byText(cause: Cause): number {
    const { exception, message, source } = cause;
    const template = isErrorCode(source) && message.length <= 16 ? message : templateOf(message);
    const key = `t${exception} ${template}`;
    const known = this.byKey.get(key);
    if (known !== undefined) return known;
    const words = template.split(/[\s=]+/);
    const families = this.families.get(exception) ?? [];
    const family = families.find((each) => areAlike(each.words, words));
    if (family?.kinds.length === mostInFamily) return family.kinds.at(-1) ?? 0;
    const number = this.add(key, cause, [], template);
    const kind = this.all[number];
    if (!kind || isOverflow(number)) return number;
    if (family) kind.takesRest = family.kinds.push(number) === mostInFamily;
    else if (families.length < 200) this.families.set(exception, [...families, { words, kinds: [number] }]);
    kind.family = family?.kinds[0] ?? number;
    return number;
  }

  /** Once there is no room, one last kind takes all the rest. */
  private add(key: string, { exception, message, source, keys }: Cause, calls: Call[], template: string): number {
    const number = Math.min(this.all.length, mostKinds);
    if (this.all[number]) return number;
    const text = source.text.slice(0, number < mostWholeSamples ? longestSample : 1000);
    const own = { exception, calls, template, pattern: piecesOf(message) };
    const rest = { exception: null, calls: [], template: '', pattern: ['*'] };
    // A copy, since a slice would keep its whole message alive.
    const kind = structuredClone({ ...(number < mostKinds ? own : rest), sample: { message, text, keys } });
    this.all.push(kind);
    this.changed.set(number, kind);
    if (number < mostKinds) this.byKey.set(structuredClone(key), number);
    return number;
  }

  /** A stretch is a slice, which holds on to all `chars` of its text. */
  private read(stretch: string, chars: number) {
    const known = this.stretches.get(stretch.length)?.find(({ text }) => text === stretch);
    if (known) return known;
    if ((this.cachedChars += chars) > mostCachedChars) {
      this.stretches.clear();
      this.cachedChars = chars;
    }
    const calls = callsIn(stretch);
    const own = calls.filter(({ isLibrary }) => !isLibrary).slice(0, mostCalls);
    const read = { text: stretch, own, key: own.map(callKey).join(), first: calls.slice(0, 1) };
    this.stretches.set(stretch.length, [read, ...(this.stretches.get(stretch.length)?.slice(0, 30) ?? [])]);
    return read;
  }
}

export const isOverflow = (number: number): boolean => number === mostKinds;
