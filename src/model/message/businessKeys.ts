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

export function keysFor(profile: Pick<ConnectionProfile, 'bodies'>, queue: string): string[] {
  return bodyRuleFor(profile, queue)?.keys ?? [];
}

/** The name of the property, or of the last field that a path names. `undefined` for a path that names none. */
export function keyName(key: string): string | undefined {
  if (!isPath(key)) return key;
  const steps = tryTo(() => parsePath(key));
  return steps?.findLast((step) => step.key !== null && !step.item && step.key !== '#text')?.key?.replace(/^@/, '');
}

/** The rules for one queue. Without `content` they hide its keys too, and with those every field of the same name. */
export function maskingFor(profile: ConnectionProfile, queue: string, keys = keysFor(profile, queue)): MaskingRule[] {
  if (allows(profile, queue, 'content')) return profile.masking;
  return [...profile.masking, ...keys.flatMap((key) => keyName(key) ?? []).map((property) => ({ property }))];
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
