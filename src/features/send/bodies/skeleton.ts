import { toBase64 } from '../../../base/bytes';
import type { RecordShape, Shape } from '../../../model/body/schema';
import { parseJson } from '../../../model/body/text/json';
import { bodyLimits, setField, valueJson, type BodyFields, type BodyValue } from '../../../model/body/value';

/** Past this many values, only what a type requires is added. */
const mostValues = 500;

/** A value that the shape takes, to be filled in. A list or map has one item, and a oneof its first member. */
export function skeletonOf(root: Shape, fields: 'all' | 'required' = 'all'): BodyValue {
  let room = fields === 'all' ? mostValues : 0;
  const open: RecordShape[] = [];
  const isOpen = (shape: Shape): boolean =>
    shape.kind === 'record'
      ? open.includes(shape)
      : (shape.kind === 'list' || shape.kind === 'map') && isOpen(shape.of);
  const isWanted = (shape: Shape) => room > 0 && !isOpen(shape);
  const isNull = (shape: Shape) => shape.kind === 'scalar' && shape.type === 'null';

  function valueOf(shape: Shape): BodyValue {
    if (--room < -bodyLimits.values || open.length > bodyLimits.depth) return null;
    switch (shape.kind) {
      case 'scalar':
        if (shape.type === 'bytes' && !shape.decimal) return toBase64(new Uint8Array(Math.min(shape.size ?? 0, 4096)));
        return shape.type === 'null' ? null : shape.type === 'boolean' ? false : shape.type === 'string' ? '' : 0;
      case 'enum':
        return [...shape.numbers.keys()][0] ?? 0;
      case 'list':
        return isWanted(shape.of) ? [valueOf(shape.of)] : [];
      case 'map':
        return isWanted(shape.of)
          ? {
              [shape.key.type === 'string' ? 'key' : valueJson(valueOf(shape.key))]: valueOf(shape.of),
            }
          : {};
      case 'union': {
        const { of } = shape;
        const branch =
          of.find((each) => !isNull(each) && isWanted(each)) ??
          of.find(isNull) ??
          of.find((each) => !isOpen(each)) ??
          of[0];
        if (!branch) return null;
        return shape.named && branch.kind === 'record' ? { [branch.name]: valueOf(branch) } : valueOf(branch);
      }
      case 'record':
        return recordOf(shape);
    }
  }

  function recordOf(shape: RecordShape): BodyFields {
    const record: BodyFields = {};
    const oneofs = new Set<string | undefined>();
    open.push(shape);
    for (const field of shape.fields) {
      if (!field.required && (!isWanted(field.shape) || (field.oneof && oneofs.has(field.oneof)))) continue;
      oneofs.add(field.oneof);
      setField(record, field.name, field.default === undefined ? valueOf(field.shape) : parseJson(field.default));
    }
    open.pop();
    return record;
  }
  return valueOf(root);
}
