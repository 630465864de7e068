/** The path prefilter for Protobuf. It checks that some type fits, and decodes only the field that the path starts at. */
import { tryTo } from '../../../base/errors';
import { Attempt } from '../../../model/body/attempt';
import { avro } from '../../../model/body/avro/avro';
import { packingOf } from '../../../model/body/packing';
import { ProtobufReader } from '../../../model/body/protobuf/read';
import type { BodyReader } from '../../../model/body/reader';
import type { RecordShape, ShapeField } from '../../../model/body/schema';
import { TypeIndex } from '../../../model/body/typeIndex';
import { declares } from '../../../model/path/declared';
import { findAt } from '../../../model/path/select';
import type { PathCondition } from '../matching/pathCondition';
import { layoutOf, ProtobufWalk } from './protobufWalk';

export function protobufPrefilter({ path, test }: PathCondition, reader: BodyReader): (bytes: Buffer) => boolean {
  const name = path[0]?.deep === false ? path[0].key : null;
  const index = TypeIndex.of(reader.schemas);
  const ruled = reader.rule?.type;
  const all = ruled ? (tryTo(() => [reader.typeNamed(ruled, 'protobuf')]) ?? []) : index.byFormat.protobuf;
  // Only the pipeline knows whether a type without the field is surely the body's own.
  const types = all.filter(({ shape }) => declares(shape, path));
  if (name === null || /^\d+$/.test(name) || types.length === 0) return () => true;
  const layouts = types.map(({ shape }) => layoutOf(shape));
  const spelt = Buffer.from(name);
  const records = index.byFormat.avro.filter(({ shape }) => shape.fields.some((field) => field.name === name));
  // A hint may name any type, so the field is tried as each one declares it.
  const fields = index.byFormat.protobuf.flatMap(({ shape }) => shape.fields.filter((field) => field.name === name));
  const kindOf = ({ shape }: ShapeField) => (shape.kind === 'scalar' ? shape.type : shape);
  const isSame = (a: ShapeField, b: ShapeField) =>
    a.number === b.number && kindOf(a) === kindOf(b) && a.implicit === b.implicit;
  const probes = fields
    .filter((field, at) => fields.findIndex((other) => isSame(field, other)) === at)
    .map((field) => {
      const shape: RecordShape = {
        kind: 'record',
        name,
        fields: [{ ...field, required: false }],
        places: new Map([[field.number, 0]]),
      };
      const holds = (bytes: Buffer) => {
        const value = new ProtobufReader(bytes).message(shape);
        return findAt({ format: 'protobuf', type: name, value }, path, test) !== null;
      };
      return { field, holds, ifAbsent: holds(Buffer.alloc(0)) };
    });
  const walk = new ProtobufWalk();
  let last = layouts[0];
  return (bytes) => {
    if (bytes.length === 0 || packingOf(bytes)) return true;
    const fitting = last && walk.fits(bytes, last) ? last : layouts.find((layout) => walk.fits(bytes, layout));
    if (!fitting) return true;
    last = fitting;
    for (const { field, holds, ifAbsent } of probes) {
      const own = walk.bytesOf(field.number);
      if (own ? holds(own) : ifAbsent) return true;
    }
    // The bytes may be CBOR or MessagePack too, which spell their names, or an Avro record.
    return (
      bytes.includes(spelt) || (records.length > 0 && avro.read(new Attempt(bytes, index, true, records)).length > 0)
    );
  };
}
