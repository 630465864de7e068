import type { Shape } from '../body/schema';
import type { JsonPath } from './jsonPath';

/** Whether a body of this shape can have a value at the path. */
export function declares(root: Shape, path: JsonPath): boolean {
  const visited = path.map(() => new Set<Shape>());
  const from = (shape: Shape, at: number): boolean => {
    const step = path[at];
    if (!step) return true;
    if (visited[at]?.has(shape)) return false;
    visited[at]?.add(shape);
    const within = (inner: Shape, isNamed: boolean) =>
      ((isNamed || step.key === null) && from(inner, at + 1)) || (step.deep && from(inner, at));
    switch (shape.kind) {
      case 'record':
        return shape.fields.some((field) => within(field.shape, field.name === step.key));
      case 'list':
        return within(shape.of, /^\d+$/.test(step.key ?? ''));
      case 'map':
        return within(shape.of, true);
      case 'union':
        return shape.of.some(
          (branch) =>
            from(branch, at) || (shape.named && branch.kind === 'record' && within(branch, branch.name === step.key)),
        );
      default:
        return false;
    }
  };
  return from(root, 0);
}
