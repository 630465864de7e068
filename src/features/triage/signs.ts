/** The statements that can be made of a message and might set dead letters apart, and which messages each is true of. */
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

/** The fields whose number moves among the dead letters or among the healthy messages after them, and only ever up. */
function risingFields(sides: readonly { table: TraitTable; messages: readonly number[] }[]): Set<string> {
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
    for (let at = 0; at < messages.length; at += step) table.each(messages[at] ?? 0, visit);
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

  private readonly rising: Set<string>;

  constructor(
    private readonly dead: DeadLetters,
    healthy: TraitTable,
  ) {
    const messages = healthy.read();
    this.rising = risingFields([dead, { table: healthy, messages }]);
    for (const message of messages) {
      healthy.each(message, (number, measure) => {
        const trait = healthy.traits[number];
        if (!trait?.measure) return;
        const key = trait.measure + trait.field;
        const spread = this.spreads.get(key) ?? new Spread();
        this.spreads.set(key, spread);
        spread.add(message, measure);
      });
    }
    const values = new Map<string, number>();
    for (const { field, value, hasTooManyValues } of healthy.traits) {
      this.healthyFields.add(field);
      if (value !== undefined) values.set(field, (values.get(field) ?? 0) + 1);
      if (hasTooManyValues || (values.get(field) ?? 0) > Math.max(8, messages.length / 2)) this.unique.add(field);
    }
    this.ofTraits.set(
      healthy,
      healthy.traits.map((trait) => this.signsOf(trait)),
    );
    // The table also holds the traits of every other origin.
    const [isUsed, unused] = [new Uint8Array(dead.table.traits.length), { fixed: [] }];
    const use = (trait: number) => void (isUsed[trait] = 1);
    for (const message of dead.messages) dead.table.each(message, use);
    this.ofTraits.set(
      dead.table,
      dead.table.traits.map((trait, at) => (isUsed[at] ? this.signsOf(trait) : unused)),
    );
    for (const { field, parent } of healthy.traits) {
      if (field === '' || field === '$' || field.endsWith('[*]')) continue;
      const within = parent === null ? this.number('', 'present', null, true) : this.number(parent, 'type', objectType);
      const lacks = this.number(field, 'present', null);
      Object.assign(this.all[this.number(field, 'missing', null)] ?? {}, { within, lacks });
    }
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
    const matters = Uint8Array.from(ofTraits, ({ fixed, range }) =>
      Number([...fixed, range?.above, range?.below].includes(within)),
    );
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

  private signsOf({ field, type, value, isBlank, isIdOrTime, isNotAscii, measure }: Trait): TraitSigns {
    const isNew = !this.healthyFields.has(field);
    const isStamp = field === '' || (isNew && (isIdOrTime === true || (this.dead.isResent && !field.startsWith('$'))));
    const spread = measure && this.spreads.get(measure + field);
    const drifts = measure === 'number' && (this.rising.has(field) || spread?.drifts === true);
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
