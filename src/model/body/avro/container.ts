/** An object container file: its schema, and blocks of records. Its value is the list of those. */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { concatBytes } from '../../../base/bytes';
import { isKind } from '../../../base/errors';
import { clip, plural } from '../../../base/text';
import { tooDeep, tooLarge, tooMany } from '../cursor';
import { zigzagBytes } from '../encoding';
import type { Reading, Trial } from '../format';
import { maxUnpackedBytes } from '../packing';
import type { Shape } from '../schema';
import { parseJson } from '../text/json';
import { bodyLimits } from '../value';
import { AvroReader } from './read';
import { AvroShapes } from './shapes';
import { type Original, readOriginal, sized, writeItems } from './write';

const magic = 0x4f626a01;
const syncBytes = 16;

export const isContainer = (bytes: Buffer): boolean => bytes.length > 4 && bytes.readUInt32BE() === magic;

function shapeOf(schema: Buffer | undefined, file: AvroReader): Shape | null {
  try {
    return new AvroShapes().of(parseJson(schema?.toString() ?? ''));
  } catch (error) {
    return file.fail(isKind(error, 'limit') ? tooDeep : 'brings a schema that is not valid');
  }
}

/** Each block, unpacked, with the number of its records. */
function blocksOf(file: AvroReader, sync: Buffer, deflated: boolean): [count: number, content: Buffer][] {
  const blocks: [number, Buffer][] = [];
  for (let room = maxUnpackedBytes; file.left > 0 && file.admits(1, 20);) {
    const [count, packed] = [file.long(), file.take(file.long())];
    if (count < 0 || !file.take(syncBytes).equals(sync)) file.fail('has a damaged block');
    if (count > bodyLimits.values) file.fail(tooMany);
    if (file.fault) break;
    try {
      // A small result would keep the whole of zlib's working buffer.
      const content = deflated ? Buffer.from(inflateRawSync(packed, { maxOutputLength: Math.max(room, 1) })) : packed;
      room -= content.length;
      blocks.push([count, content]);
    } catch (error) {
      file.fail(error instanceof RangeError ? tooLarge : 'has a block that does not unpack');
    }
  }
  return blocks;
}

export function readContainer(trial: Trial): Reading[] {
  const file = new AvroReader(trial.bytes, true, 4);
  const header = new Map<string, Buffer>();
  file.blocks(false, () => file.admits(1, 20) && header.set(file.text(file.long()), file.take(file.long())));
  const sync = file.take(syncBytes);
  const head = trial.bytes.subarray(0, file.at);
  const codec = header.get('avro.codec')?.toString() ?? 'null';
  if (codec !== 'null' && codec !== 'deflate') {
    file.fail(
      `is packed with ${/^[a-z\d]+$/.test(codec) ? clip(codec, 20) : 'an unknown codec'}, and only deflate can be unpacked`,
    );
  }
  const shape = file.fault ? null : shapeOf(header.get('avro.schema'), file);
  const blocks = blocksOf(file, sync, codec === 'deflate');
  const eachRecord = <T>(read: (reader: AvroReader, shape: Shape) => T): T[] => {
    const records: T[] = [];
    let values = 0;
    for (const [count, content] of blocks) {
      if (!shape || file.fault) break;
      const reader = new AvroReader(content);
      reader.values = values;
      for (let left = count; left > 0 && !reader.fault; left--) records.push(read(reader, shape));
      reader.requireEnd();
      values = reader.values;
      if (reader.fault) file.fail(reader.fault);
    }
    return records;
  };
  const value = eachRecord((reader, each) => reader.value(each, 2));
  if (!shape || file.fault) return (trial.refuse(file.fault ?? 'brings no schema'), []);

  const type = shape.kind === 'record' ? shape.name : null;
  const schema = trial.index.byFormat.avro.find(({ name }) => name === type) ?? null;
  const write: Reading['write'] = (edited) => {
    const records = writeItems(shape, edited, eachRecord<Original>(readOriginal), []);
    const content = codec === 'deflate' ? deflateRawSync(concatBytes(records)) : concatBytes(records);
    return concatBytes(records.length ? [head, zigzagBytes(records.length), sized(content), sync] : [head]);
  };
  return [
    {
      format: 'avro',
      type,
      schema,
      framing: `container of ${plural(value.length, 'record')}`,
      value,
      doubt: 0,
      selfNamed: true,
      write,
    },
  ];
}
