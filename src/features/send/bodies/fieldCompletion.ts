import { findNodeAtLocation, getLocation, parseTree } from 'jsonc-parser';
import type { Shape } from '../../../model/body/schema';
import { valueJson, type FieldPath } from '../../../model/body/value';
import { spanAt } from '../files/completion';
import type { JsonRange } from '../files/outline';
import { skeletonOf } from './skeleton';

export interface FieldCompletion {
  label: string;
  isKey: boolean;
  /** JSON: a value that the field takes, or the value itself. */
  value: string;
  detail?: string;
  doc?: string;
}

/** The fields that may be added at a place in JSON of this shape, or the values there. `within` leads to the body. */
export function fieldCompletions(
  text: string,
  offset: number,
  root: Shape,
  within: FieldPath = [],
): { span: JsonRange; items: FieldCompletion[] } {
  const location = getLocation(text, offset);
  const { path, isAtPropertyKey } = location;
  const span = spanAt(text, offset, location);
  const parent = isAtPropertyKey ? path.slice(0, -1) : path;
  if (within.some((step, at) => parent[at] !== step)) return { span, items: [] };
  const own = parent.slice(within.length);
  // An Avro container is a list of its type.
  const shapes = (typeof own[0] === 'number' ? own.slice(1) : own).reduce(stepInto, [root]);
  if (!isAtPropertyKey) return { span, items: shapes.flatMap(branchesOf).flatMap(valuesOf) };
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const members = (tree && findNodeAtLocation(tree, parent)?.children) ?? [];
  const given = new Set<unknown>(
    members.filter((member) => member.offset !== span.offset).map((member): unknown => member.children?.[0]?.value),
  );
  return { span, items: shapes.flatMap(keysOf).filter(({ label }) => !given.has(label)) };
}

const branchesOf = (shape: Shape): Shape[] => (shape.kind === 'union' ? shape.of : [shape]);

function stepInto(shapes: Shape[], step: string | number): Shape[] {
  return shapes.flatMap((shape): Shape[] => {
    if (shape.kind === 'union') {
      const named = shape.of.filter((branch) => shape.named && branch.kind === 'record' && branch.name === step);
      return named.length ? named : stepInto(shape.of, step);
    }
    if (shape.kind === 'record') return shape.fields.flatMap((field) => (field.name === step ? field.shape : []));
    return (shape.kind === 'list' && typeof step === 'number') || (shape.kind === 'map' && typeof step === 'string')
      ? [shape.of]
      : [];
  });
}

function keysOf(shape: Shape): FieldCompletion[] {
  const key = (label: string, of: Shape, doc?: string) => ({
    label,
    isKey: true,
    value: valueJson(skeletonOf(of, 'required')),
    detail: titleOf(of),
    doc,
  });
  if (shape.kind === 'record') return shape.fields.map((field) => key(field.name, field.shape, field.doc));
  if (shape.kind !== 'union') return [];
  return shape.of.flatMap((branch) =>
    shape.named && branch.kind === 'record' ? key(branch.name, branch) : keysOf(branch),
  );
}

function valuesOf(shape: Shape): FieldCompletion[] {
  const words =
    shape.kind !== 'scalar' ? [] : shape.type === 'boolean' ? ['true', 'false'] : shape.type === 'null' ? ['null'] : [];
  if (shape.kind !== 'enum') return words.map((word) => ({ label: word, isKey: false, value: word }));
  return [...shape.numbers.keys()].map((label) => ({
    label,
    isKey: false,
    value: JSON.stringify(label),
    detail: shape.name,
  }));
}

function titleOf(shape: Shape): string {
  if (shape.kind === 'scalar') return shape.logical ?? (shape.type === 'bytes' ? 'bytes, as base64' : shape.type);
  if (shape.kind === 'union') return shape.of.map(titleOf).join(' or ');
  return shape.kind === 'list' || shape.kind === 'map' ? `${shape.kind} of ${titleOf(shape.of)}` : shape.name;
}
