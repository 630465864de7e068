/** The `keys` of a rule in `bodies`: the properties and JSON paths that identify a queue's messages. */
import { type Node, parseTree } from 'jsonc-parser';
import { tryTo } from '../../base/errors';
import { bodyRuleFor } from '../body/hints';
import { type BodyFields, type BodyValue, setField } from '../body/value';
import { allows } from '../connection/access';
import type { ConnectionProfile, MaskingRule } from '../connection/profile';
import { isPath, parsePath } from '../path/jsonPath';
import { allAt } from '../path/select';

const mostParsed = 16 * 1024;

/** A dead letter on a queue with no keys has those of its `origin`, the queue where it failed. */
export function keysFor(profile: Pick<ConnectionProfile, 'bodies'>, queue: string, origin?: string | null): string[] {
  const own = bodyRuleFor(profile, queue)?.keys ?? [];
  return own.length > 0 || !origin ? own : keysFor(profile, origin);
}

export const allKeys = ({ bodies }: Pick<ConnectionProfile, 'bodies'>): string[] =>
  bodies.flatMap(({ keys = [] }) => keys);

/** The name of the property, or of the last field that a path names. `undefined` for a path that names none. */
export function keyName(key: string): string | undefined {
  if (!isPath(key)) return key;
  const steps = tryTo(() => parsePath(key));
  return steps?.findLast((step) => step.key !== null && !step.item && step.key !== '#text')?.key?.replace(/^@/, '');
}

/** The rules for a user without `content`. They hide every field that is named as any queue's key, since messages move. */
export function maskingWithKeys(profile: ConnectionProfile): MaskingRule[] {
  const names = allKeys(profile).flatMap((key) => keyName(key) ?? []);
  return [...profile.masking, ...names.map((property) => ({ property }))];
}

export function maskingFor(profile: ConnectionProfile, queue: string): MaskingRule[] {
  return allows(profile, queue, 'content') ? profile.masking : maskingWithKeys(profile);
}

/** The first plain value at a path, as it is written, in JSON that may be cut anywhere. */
export function valueInStart(json: string, path: string): string | undefined {
  const text = json.slice(0, mostParsed).trimEnd();
  const valueOf = (node: Node | undefined): BodyValue => {
    if (node?.type === 'array') return (node.children ?? []).map(valueOf);
    if (node?.type === 'object') {
      const fields: BodyFields = {};
      for (const { children = [] } of node.children ?? [])
        setField(fields, String(children[0]?.value), valueOf(children[1]));
      return fields;
    }
    // One that reaches the end may go on.
    if (!node || node.type === 'null' || node.offset + node.length >= text.length) return null;
    return node.type === 'string' ? String(node.value) : text.slice(node.offset, node.offset + node.length);
  };
  const found = tryTo(() => allAt({ format: 'json', type: null, value: valueOf(parseTree(text)) }, parsePath(path)));
  return found?.find((value) => typeof value === 'string');
}
