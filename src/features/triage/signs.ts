/** The statements that can be made of a message and might set dead letters apart, and which messages each is true of. */
import { groupsOf } from '../../base/yielding';
import { longText, objectType, type Trait } from './traits';
import type { TraitTable } from './traitTable';

/** Plainest first, which decides between statements that are true of the same messages. */
export const relations = ['equal', 'type', 'missing', 'above', 'below', 'longer', 'present'] as const;
export type Relation = (typeof relations)[number];

export interface Sign {
  field: string;
  relation: Relation;
  /** The value, the type, or the bound that no healthy message passes. */
  value: string | null;
}

interface Entry extends Sign {
  /** It is counted, but is no reason for a failure. */
  isBarred: boolean;
  /** For `missing`: true of a message that has the sign `within`, and lacks the sign `lacks`. */
  within?: number;
  lacks?: number;
}

const atOnce = 200;

type YieldIfDue = () => Promise<void> | undefined;

async function forEach<T>(items: readonly T[], visit: (item: T) => unknown, yieldIfDue: YieldIfDue): Promise<void> {
  for (const some of groupsOf(items, atOnce)) {
    for (const item of some) visit(item);
    await yieldIfDue();
  }
}

/** The healthy values of one measure. The sums give their correlation with the place in the queue. */
class Spread {
  least = Infinity;
  most = -Infinity;
  private readonly sums = { n: 0, x: 0, y: 0, xx: 0, yy: 0, xy: 0 };

  add(x: number, y: number): void {
    const { sums } = this;
    [this.least, this.most] = [Math.min(this.least, y), Math.max(this.most, y)];
    sums.n++;
    sums.x += x;
    sums.y += y;
    sums.xx += x * x;
    sums.yy += y * y;
    sums.xy += x * y;
  }

  /** A counter or a clock, whatever its name. Dead letters are older, so it would always set them apart. */
  get drifts(): boolean {
    const { n, x, y, xx, yy, xy } = this.sums;
    return this.least < this.most && Math.abs(n * xy - x * y) > 0.5 * Math.sqrt((n * xx - x * x) * (n * yy - y * y));
  }
}

/** The last whole number of a value, with what stands around it: `lot-41` is 41 of `lot-#`. */
function counterOf({ field, value }: Trait): { key: string; count: number } | undefined {
  const [, before, digits, after] = /^(.*?)(\d+)(\D*)$/s.exec(value ?? '') ?? [];
  if (digits === undefined || before?.endsWith('.') || versionName.test(field)) return undefined;
  return { key: `counter ${JSON.stringify([field, before, after])}`, count: Number(digits) };
}

/** An old version is as good a reason to fail as any. */
const versionName = /version|schema|release|revision/i;
/** Smaller numbers stand for kinds and levels far more often than they count. */
const leastCounter = 10;

/** The fields whose number moves among the dead letters or among the healthy messages after them, and only ever up. */
async function risingFields(
  sides: readonly { table: TraitTable; messages: readonly number[] }[],
  yieldIfDue: YieldIfDue,
): Promise<Set<string>> {
  const fields = new Map<string, { last: number; side: unknown; rises: boolean; falls: boolean }>();
  for (const side of sides) {
    const { table, messages } = side;
    const visit = (number: number, measure: number) => {
      const trait = table.traits[number];
      if (trait?.measure !== 'number') return;
      const seen = fields.get(trait.field);
      if (!seen) return void fields.set(trait.field, { last: measure, side, rises: false, falls: false });
      seen.rises ||= measure > seen.last && seen.side === side;
      seen.falls ||= measure < seen.last;
      seen.last = measure;
      seen.side = side;
    };
    // A few thousand show it as well as all.
    const step = Math.ceil(messages.length / 5000);
    const some = messages.filter((_, at) => at % step === 0);
    await forEach(some, (message) => table.each(message, visit), yieldIfDue);
  }
  return new Set([...fields].flatMap(([field, { rises, falls }]) => (rises && !falls ? field : [])));
}

/** `isResent` says that an application made them, and may have added properties of any name. */
export interface DeadLetters {
  table: TraitTable;
  messages: readonly number[];
  isResent: boolean;
}

/** The signs of one trait. A measure past `most` or under `least` adds the sign `above` or `below`. */
interface TraitSigns {
  fixed: number[];
  range?: { least: number; most: number; above: number; below: number };
}

export class Signs {
  readonly all: Entry[] = [];
  private readonly byKey = new Map<string, number>();
  private readonly ofTraits = new Map<TraitTable, TraitSigns[]>();
  private readonly spreads = new Map<string, Spread>();
  private readonly healthyFields = new Set<string>();
  /** Fields in which most healthy messages have a value of their own, as they have an id. */
  private readonly unique = new Set<string>();

  private constructor(
    private readonly dead: DeadLetters,
    private readonly rising: Set<string>,
  ) {}

  static async of(dead: DeadLetters, healthy: TraitTable, yieldIfDue: YieldIfDue): Promise<Signs> {
    const messages = healthy.read();
    const signs = new Signs(dead, await risingFields([dead, { table: healthy, messages }], yieldIfDue));
    await signs.measure(healthy, messages, yieldIfDue);
    await signs.list(healthy, yieldIfDue);
    return signs;
  }

  private async measure(healthy: TraitTable, messages: readonly number[], yieldIfDue: YieldIfDue): Promise<void> {
    const spreadOf = (key: string) => {
      const spread = this.spreads.get(key) ?? new Spread();
      this.spreads.set(key, spread);
      return spread;
    };
    const values = new Map<string, number>();
    const ofTraits: { measured?: Spread; counted?: Spread; count?: number }[] = [];
    const learn = (trait: Trait) => {
      const { field, value, hasTooManyValues, measure } = trait;
      this.healthyFields.add(field);
      if (value !== undefined) values.set(field, (values.get(field) ?? 0) + 1);
      if (hasTooManyValues || (values.get(field) ?? 0) > Math.max(8, messages.length / 2)) this.unique.add(field);
      const counter = counterOf(trait);
      const measured = measure && spreadOf(measure + field);
      ofTraits.push({ measured, counted: counter && spreadOf(counter.key), count: counter?.count });
    };
    await forEach(healthy.traits, learn, yieldIfDue);
    const add = (message: number) =>
      healthy.each(message, (number, measure) => {
        const own = ofTraits[number];
        own?.measured?.add(message, measure);
        own?.counted?.add(message, own.count ?? 0);
      });
    await forEach(messages, add, yieldIfDue);
    // A trait may belong only to messages that could not be read in full.
    for (const [key, { least }] of this.spreads) if (least === Infinity) this.spreads.delete(key);
  }

  private async list(healthy: TraitTable, yieldIfDue: YieldIfDue): Promise<void> {
    const { table, messages } = this.dead;
    const [ofHealthy, ofDead]: [TraitSigns[], TraitSigns[]] = [[], []];
    await forEach(healthy.traits, (trait) => ofHealthy.push(this.signsOf(trait)), yieldIfDue);
    // The table also holds the traits of every other origin.
    const [isUsed, unused] = [new Uint8Array(table.traits.length), { fixed: [] }];
    const use = (trait: number) => void (isUsed[trait] = 1);
    await forEach(messages, (message) => table.each(message, use), yieldIfDue);
    await forEach(
      table.traits,
      (trait) => ofDead.push(isUsed[ofDead.length] ? this.signsOf(trait) : unused),
      yieldIfDue,
    );
    this.ofTraits.set(healthy, ofHealthy).set(table, ofDead);
    const addMissing = ({ field, parent }: Trait) => {
      if (field === '' || field === '$' || field.endsWith('[*]')) return;
      const within = parent === null ? this.number('', 'present', null, true) : this.number(parent, 'type', objectType);
      const lacks = this.number(field, 'present', null);
      Object.assign(this.all[this.number(field, 'missing', null)] ?? {}, { within, lacks });
    };
    await forEach(healthy.traits, addMissing, yieldIfDue);
  }

  /** Whether the healthy messages, which are later, count on from this value: a slow counter, a day or a year. */
  private isCountedOn(trait: Trait): boolean {
    const counter = counterOf(trait);
    const later = counter && this.spreads.get(counter.key);
    if (!later || counter.count < leastCounter) return false;
    const { least, most, drifts } = later;
    return (
      counter.count < most && counter.count <= least && least <= 1.5 * counter.count && (drifts || most - least <= 2)
    );
  }

  /** How many of the messages have each sign. */
  count(table: TraitTable, messages: readonly number[]): Int32Array {
    const counts = new Int32Array(this.all.length);
    const lastSeenIn = new Int32Array(this.all.length).fill(-1);
    let message = 0;
    const visit = this.visitor(table, (sign) => {
      if (lastSeenIn[sign] !== message) counts[sign] = (counts[sign] ?? 0) + 1;
      lastSeenIn[sign] = message;
    });
    for (message of messages) table.each(message, visit);
    for (const [sign, { within, lacks }] of this.all.entries())
      if (within !== undefined && lacks !== undefined) counts[sign] = (counts[within] ?? 0) - (counts[lacks] ?? 0);
    return counts;
  }

  /** Tells whether a message has the sign. */
  test(table: TraitTable, sign: number): (message: number) => boolean {
    const { within = sign, lacks } = this.all[sign] ?? {};
    const ofTraits = this.ofTraits.get(table) ?? [];
    // Most messages have none of the few traits that matter here, and are passed over quickly.
    const matters = new Uint8Array(ofTraits.length);
    ofTraits.forEach(({ fixed, range }, at) => {
      if (fixed.includes(within) || range?.above === within || range?.below === within) matters[at] = 1;
    });
    let [has, hasOther] = [false, false];
    const visit = this.visitor(table, (each) => {
      has ||= each === within;
      hasOther ||= each === lacks;
    });
    return (message) => {
      if (!table.hasAny(message, matters)) return false;
      has = hasOther = false;
      table.each(message, visit);
      return has && !hasOther;
    };
  }

  private visitor(table: TraitTable, take: (sign: number) => void) {
    const ofTraits = this.ofTraits.get(table) ?? [];
    return (trait: number, measure: number) => {
      const signs = ofTraits[trait];
      if (!signs) return;
      const { fixed, range } = signs;
      for (const sign of fixed) take(sign);
      if (range && measure > range.most) take(range.above);
      else if (range && measure < range.least) take(range.below);
    };
  }

  private signsOf(trait: Trait): TraitSigns {
    const { field, type, value, isBlank, isIdOrTime, isNotAscii, measure } = trait;
    const isNew = !this.healthyFields.has(field);
    const isStamp = field === '' || (isNew && (isIdOrTime === true || (this.dead.isResent && !field.startsWith('$'))));
    const spread = measure && this.spreads.get(measure + field);
    const drifts =
      (measure === 'number' && (this.rising.has(field) || spread?.drifts === true)) || this.isCountedOn(trait);
    const fixed = [this.number(field, 'present', null, isStamp || isIdOrTime)];
    // Of a field that no healthy message has, the type says no more than that it is there.
    if (type !== null) fixed.push(this.number(field, 'type', type, isStamp || isNew));
    if (isNotAscii) fixed.push(this.number(field, 'type', 'text that is not ASCII', isStamp || isNew));
    if (value !== undefined && !isStamp && !drifts && (isBlank || !this.unique.has(field)))
      fixed.push(this.number(field, 'equal', value));
    if (!measure || isNew || drifts) return { fixed };
    if (measure === 'length') {
      const most = Math.max(spread?.most ?? 0, longText - 1);
      return { fixed, range: { least: 0, most, above: this.number(field, 'longer', String(most)), below: 0 } };
    }
    if (!spread) return { fixed };
    // One value makes no range, though a negative number still stands out.
    const [least, most] =
      spread.least < spread.most ? [spread.least, spread.most] : [Math.min(0, spread.least), Infinity];
    const [above, below] = [this.number(field, 'above', String(most)), this.number(field, 'below', String(least))];
    return { fixed, range: { least, most, above, below } };
  }

  private number(field: string, relation: Relation, value: string | null, isBarred = false): number {
    const key = `${relation} ${field.length} ${field}${value === null ? '' : ` ${value}`}`;
    const number = this.byKey.get(key) ?? this.all.push({ field, relation, value, isBarred }) - 1;
    this.byKey.set(key, number);
    return number;
  }
}
