import { invalid, overLimit, type QueuescopeError } from '../../base/errors';
import { isLimit } from './cursor';
import type { BinaryFormat, Reading, Trial } from './format';
import type { SchemaType } from './schema';
import type { TypeIndex } from './typeIndex';
import { bodyLimits, sameValue } from './value';

/** Tries formats and types on one body, and keeps why they failed. */
export class Attempt implements Trial {
  budget = 10 * bodyLimits.values;
  fault: string | null = null;
  /** The limit that it is past, which says more than any other fault. */
  limit: string | null = null;

  constructor(
    readonly bytes: Buffer,
    readonly index: TypeIndex,
    readonly lenient: boolean,
    readonly types?: readonly SchemaType[],
  ) {}

  refuse(fault: string, pastLimit = isLimit(fault)): void {
    this.fault = fault;
    if (pastLimit) this.limit ??= fault;
  }

  /** Likeliest first. Two versions of a type that read the same are one reading. */
  read(formats: readonly BinaryFormat[]): Reading[] {
    let readings: Reading[] = [];
    for (const format of formats) readings.push(...format.read(this));
    if (this.budget < 0) {
      this.limit = 'is too large to be tried as every type. Name its type under "bodies" in the connection file';
      return [];
    }
    if (readings.length < 2) return readings;
    if (readings.some(({ partial }) => !partial)) readings = readings.filter(({ partial }) => !partial);
    readings.sort((a, b) => a.doubt - b.doubt);
    const isTwin = (a: Reading, b: Reading) =>
      a.type !== null && a.type === b.type && a.format === b.format && sameValue(a.value, b.value);
    return readings.filter((reading, at) => !readings.slice(0, at).some((earlier) => isTwin(earlier, reading)));
  }

  readUntyped(formats: readonly BinaryFormat[]): Reading[] {
    return formats.flatMap((format) => format.readUntyped?.(this) ?? []);
  }

  /** `what` is a format or a type. */
  problem(what = ''): QueuescopeError {
    const cause = this.limit ?? this.fault ?? 'fits no type in the workspace';
    return (this.limit ? overLimit : invalid)(`The body cannot be read${what && ` as ${what}`}: it ${cause}.`);
  }
}
