import { concatBytes } from '../../../base/bytes';
import { type BinaryFormat, mayBeChance, type Reading, registryFraming, type Trial, TypedReading } from '../format';
import type { SchemaType } from '../schema';
import { isContainer, readContainer } from './container';
import { AvroReader } from './read';
import { readOriginal, writeAvro } from './write';

const singleObjectBytes = 10;

const isSingleObject = (bytes: Buffer) => bytes[0] === 0xc3 && bytes[1] === 0x01 && bytes.length >= singleObjectBytes;

/** The readings of the bytes from `start` on. */
function fitting(trial: Trial, types: readonly SchemaType[], start: number, framing: string | null): TypedReading[] {
  const { bytes } = trial;
  const readings: TypedReading[] = [];
  for (const type of types) {
    if (type.format !== 'avro' || trial.budget < 0) continue;
    const check = new AvroReader(bytes, false, start);
    check.value(type.shape);
    check.requireEnd();
    trial.budget -= check.values;
    if (check.fault) {
      trial.refuse(check.fault);
      continue;
    }
    const reader = () => new AvroReader(bytes, true, start);
    const write: Reading['write'] = (value) =>
      concatBytes([bytes.subarray(0, start), writeAvro(type.shape, value, readOriginal(reader(), type.shape))]);
    const reading = new TypedReading(type, framing, check.doubt, () => reader().value(type.shape), write);
    reading.weak = mayBeChance(trial, 'avro', check.filled);
    readings.push(reading);
  }
  return readings;
}

function readSingleObject(trial: Trial, types: readonly SchemaType[]): Reading[] {
  const fingerprint = trial.bytes.toString('hex', 2, singleObjectBytes);
  const named = trial.index.byFormat.avro.filter((type) => type.fingerprint === fingerprint);
  const readings = fitting(trial, named.length ? named : types, singleObjectBytes, 'single object');
  // Any other fingerprint says that another schema wrote it, or another version.
  for (const reading of readings) Object.assign(reading, { selfNamed: named.length > 0, weak: named.length === 0 });
  if (readings.length + named.length === 0)
    trial.refuse(`was written with the schema of fingerprint ${fingerprint}, which no .avsc file has`);
  return readings;
}

function read(trial: Trial): Reading[] {
  const { bytes, types = trial.index.byFormat.avro } = trial;
  if (isContainer(bytes)) return readContainer(trial);
  // A record that starts with the number -98 has the same two bytes.
  const plain = fitting(trial, types, 0, null);
  if (isSingleObject(bytes)) {
    const single = readSingleObject(trial, types);
    return single.some(({ weak }) => !weak) ? single : [...single, ...plain];
  }
  if (bytes[0] !== 0) return plain;
  const framings = [registryFraming(bytes), registryFraming(bytes, 8)];
  return [...framings.flatMap((each) => (each ? fitting(trial, types, each.length, each.words) : [])), ...plain];
}

export const avro: BinaryFormat = {
  name: 'avro',
  declaredAs: /^avro\/binary$|[/+.-]avro(\+binary|-binary)?$/,
  marks: (bytes) => isContainer(bytes) || isSingleObject(bytes),
  read,
  encode: ({ shape }, value) => writeAvro(shape, value),
};
