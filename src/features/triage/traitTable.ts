import type { Trait, TraitBatch } from './traits';

/** Past this many bytes, further messages count as not read. */
const mostBytes = 64 * 1024 * 1024;

function withRoom<T extends Int32Array | Float64Array>(array: T, length: number, make: new (length: number) => T): T {
  if (length <= array.length) return array;
  const larger = new make(Math.ceil(length * 1.5));
  larger.set(array);
  return larger;
}

/** The traits of all the messages of one scan, by each message's place in it. */
export class TraitTable {
  readonly traits: Trait[] = [];
  numbers = new Int32Array(0);
  measures = new Float64Array(0);
  /** Where each message's entries start, and after the last of them where they end. */
  readonly numbersAt = [0];
  readonly measuresAt = [0];

  add({ added, numbers, measures, lengths }: TraitBatch): void {
    for (const trait of added) this.traits.push(trait);
    let [numbersEnd, measuresEnd] = [this.numbersAt.at(-1) ?? 0, this.measuresAt.at(-1) ?? 0];
    const fits = numbersEnd * 4 + measuresEnd * 8 < mostBytes;
    if (fits) {
      (this.numbers = withRoom(this.numbers, numbersEnd + numbers.length, Int32Array)).set(numbers, numbersEnd);
      (this.measures = withRoom(this.measures, measuresEnd + measures.length, Float64Array)).set(measures, measuresEnd);
    }
    for (let at = 0; at < lengths.length; at += 2) {
      this.numbersAt.push((numbersEnd += fits ? (lengths[at] ?? 0) : 0));
      this.measuresAt.push((measuresEnd += fits ? (lengths[at + 1] ?? 0) : 0));
    }
  }

  wasRead(message: number): boolean {
    return (this.numbersAt[message + 1] ?? 0) > (this.numbersAt[message] ?? 0);
  }

  /** The places of the messages that were read in full. */
  read(): number[] {
    return [...this.numbersAt.keys()].filter((message) => this.wasRead(message));
  }

  /** `flags` is 1 for each trait that is meant. */
  hasAny(message: number, flags: Uint8Array): boolean {
    for (let at = this.numbersAt[message] ?? 0, end = this.numbersAt[message + 1] ?? 0; at < end; at++)
      if (flags[this.numbers[at] ?? 0]) return true;
    return false;
  }

  /** `measure` is NaN for a trait that has none. */
  each(message: number, visit: (trait: number, measure: number) => void): void {
    const { numbers, measures, traits } = this;
    let next = this.measuresAt[message] ?? 0;
    for (let at = this.numbersAt[message] ?? 0, end = this.numbersAt[message + 1] ?? 0; at < end; at++) {
      const trait = numbers[at] ?? 0;
      visit(trait, traits[trait]?.measure ? (measures[next++] ?? NaN) : NaN);
    }
  }
}
