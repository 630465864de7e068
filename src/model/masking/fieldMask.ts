/** Masking for the fields of a decoded body. */
import { toLatin1 } from '../../base/bytes';
import type { Decoded } from '../body/decoded';
import { type SchemaType, shapesIn } from '../body/schema';
import { type BodyFields, type BodyValue, isFields, setField } from '../body/value';
import { fieldText, isTypeInDoubt, treesOf } from '../path/fields';
import type { FieldTree } from '../path/select';
import { mask } from './structure';

export interface FieldRules {
  text: (text: string) => string;
  /** `null` where no rule names a field. */
  isSecret: ((name: string) => boolean) | null;
  /** Whether bytes are text from end to end, with nothing to hide. */
  isClean: (bytes: Uint8Array) => boolean;
}

/** A field that a type does not declare, and what a Java class wrote by its own code. */
const nameless = { protobuf: /^\d+$/, java: /^@(objects|data)$/ };

/**
 * Gives the same tree where there is nothing to hide. The tree may not be the body's true type, so it also hides what
 * any other reading of the body would. Gives `null` where it cannot tell which of its values those are.
 */
export function maskTree(tree: FieldTree, decoded: Decoded, rules: FieldRules): FieldTree | null {
  if (needsItsType(decoded, rules)) return null;
  const secrets = new Set<string>();
  for (const other of decoded.certain ? [] : treesOf(decoded)) {
    if (other.value !== tree.value) for (const secret of new TreeMask(other, rules).secrets()) secrets.add(secret);
  }
  if (rules.isSecret && decoded.reading?.weak && tree.format !== 'protobuf') return null;
  const pass = new TreeMask(tree, rules, secrets);
  const value = pass.value(tree.value);
  if ([...secrets].some((secret) => !pass.hidden.has(secret))) return null;
  return value === tree.value ? tree : { format: tree.format, type: tree.type, value };
}

/**
 * Whether a field that a rule names could show under another name, since the body's type was only inferred and its own may
 * be missing from the workspace. A sound fit of a type that declares such a field is trusted: the rule was written for it.
 */
export function needsItsType(decoded: Decoded, { isSecret }: FieldRules): boolean {
  if (!isSecret || !decoded.inferred) return false;
  const declaresSecret = (type: SchemaType) => fieldNamesOf(type).some((name) => isNamed(name, isSecret));
  return isTypeInDoubt(decoded) || !decoded.readings.some(({ schema }) => schema && declaresSecret(schema));
}

const fieldNames = new WeakMap<SchemaType, string[]>();

function fieldNamesOf(type: SchemaType): string[] {
  const names =
    fieldNames.get(type) ??
    shapesIn([type]).flatMap((shape) => (shape.kind === 'record' ? shape.fields.map(({ name }) => name) : []));
  fieldNames.set(type, names);
  return names;
}

/** An attribute is `@name`, and an extension `[package.name]`. */
const isNamed = (name: string, isSecret: (name: string) => boolean) =>
  isSecret(name) || isSecret(name.replace(/^@|^.*\.|\]$/g, ''));

export function holdsSecret(tree: FieldTree, rules: FieldRules): boolean {
  return new TreeMask(tree, rules).secrets().size > 0;
}

/** One walk over one tree. What it leaves as it is stays the same object. */
class TreeMask {
  /** What the hidden values were, but for zeros that may not have been sent at all. */
  readonly hidden = new Set<string>();
  private readonly nameless: RegExp | undefined;

  constructor(
    private readonly tree: FieldTree,
    private readonly rules: FieldRules,
    private readonly also?: ReadonlySet<string>,
  ) {
    const { format, type, partial } = tree;
    if (format === 'java' || (format === 'protobuf' && (type === null || partial))) this.nameless = nameless[format];
  }

  secrets(): ReadonlySet<string> {
    this.value(this.tree.value);
    return this.hidden;
  }

  value(value: BodyValue): BodyValue {
    if (isFields(value)) return this.fields(value);
    if (Array.isArray(value)) {
      // A Java char[] is a list of letters.
      const word = value.every((item) => typeof item === 'string' && item.length === 1)
        ? value.map(fieldText).join('')
        : '';
      if (this.rules.text(word) !== word) return this.hide(value);
      const items = value.map((item) => this.value(item));
      return items.some((item, at) => item !== value[at]) ? items : value;
    }
    if (value === null) return value;
    if (this.also?.size && this.also.has(identityOf(value))) return this.hide(value);
    if (value instanceof Uint8Array) {
      if (this.rules.isClean(value)) return value;
      // Bytes cannot be checked, but under another type they may be fields that can.
      return this.rules.text(toLatin1(value)) === toLatin1(value) ? mask : this.hide(value);
    }
    const text = fieldText(value);
    const masked = this.rules.text(text);
    if (masked === text) return value;
    this.hide(value);
    return typeof value === 'string' ? masked : mask;
  }

  private fields(fields: BodyFields): BodyFields {
    const { isSecret, text } = this.rules;
    const masked: BodyFields = {};
    let changed = false;
    for (const [name, item] of Object.entries(fields)) {
      const isHidden = isSecret && (isNamed(name, isSecret) || this.nameless?.test(name));
      const [shownName, shown] = [text(name), isHidden ? this.hide(item) : this.value(item)];
      if (shownName !== name) this.hide(name);
      changed ||= shownName !== name || shown !== item;
      setField(masked, shownName, shown);
    }
    return changed ? masked : fields;
  }

  private hide(value: BodyValue): string {
    if (Array.isArray(value) || isFields(value)) for (const item of Object.values(value)) this.hide(item);
    else if (value && value !== mask && identityOf(value)) this.hidden.add(identityOf(value));
    return mask;
  }
}

/** One type's string is another's bytes. */
const identityOf = (value: BodyValue) =>
  value instanceof Uint8Array ? Buffer.from(value).toString() : fieldText(value);
