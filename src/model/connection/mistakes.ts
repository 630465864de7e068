import type * as z from 'zod';
import { listOf } from '../../base/text';
import {
  accessSchema,
  bodyRuleSchema,
  entrySchema,
  environmentSchema,
  fileSchema,
  maskingSchema,
  nodeSchema,
  tlsSchema,
} from './schema';
import { didYouMean, nearest } from '../../base/suggest';

export type KeyPath = (string | number)[];

export interface Mistake {
  path: KeyPath;
  message: string;
  /**
   * What it does to the connections that the path bears on. Where we cannot tell what was meant, it may have been
   * a restriction, so they are closed rather than left looser.
   */
  effect: 'none' | 'read-only' | 'closed';
  /** Whether the key at the path is at fault, rather than its value. */
  onKey?: boolean;
}

const restrictingKeys = [
  'readOnly',
  'access',
  'environment',
  'environments',
  'masking',
  'policy',
  'requireChangeReference',
];

/** What people write for a key when they go by memory. */
const otherWords: Record<string, string[]> = {
  readOnly: ['ro', 'writable'],
  access: ['acl', 'permissions', 'rules', 'accessRules', 'allow', 'deny'],
  environment: ['env', 'stage'],
  environments: ['envs', 'policies'],
  masking: ['mask', 'masks', 'maskingRules', 'redact'],
  policy: ['disabled', 'enabled'],
  managementUrl: ['url', 'jolokiaUrl', 'consoleUrl', 'host'],
  brokerUrl: ['coreUrl', 'openwireUrl', 'jmsUrl', 'tcpUrl'],
  user: ['username', 'login'],
  kind: ['type'],
  tls: ['ssl'],
  ca: ['trustStore', 'trustStorePath'],
  caPassphrase: ['trustStorePassword'],
  pfx: ['keyStore', 'keyStorePath'],
  passphrase: ['keyStorePassword'],
  keyPassphrase: ['keyPassword'],
  alias: ['keyStoreAlias', 'keyAlias'],
};

function meantKey(typed: string, known: string[]): string | undefined {
  const other = Object.keys(otherWords).find((key) =>
    otherWords[key]?.some((word) => word.toLowerCase() === typed.toLowerCase()),
  );
  return nearest(typed, known) ?? nearest(typed, restrictingKeys) ?? other;
}

function objectAt([section, , key]: KeyPath): z.ZodObject {
  if (section === 'environments') return environmentSchema;
  if (section === 'masking') return maskingSchema;
  if (section === 'bodies') return bodyRuleSchema;
  if (section === undefined) return fileSchema;
  return key === 'tls' ? tlsSchema : key === 'nodes' ? nodeSchema : key === 'access' ? accessSchema : entrySchema;
}

export function unknownKey(path: KeyPath, key: string): Mistake {
  const object = objectAt(path);
  const known = Object.keys(object.shape).filter((name) => name !== '$schema');
  const meant = object === bodyRuleSchema ? nearest(key, known) : meantKey(key, known);
  const restricts = [environmentSchema, maskingSchema, accessSchema].some((schema) => schema === object);
  const hint = meant && known.includes(meant) ? didYouMean(meant) : ` The keys here are ${listOf(known, 20)}.`;
  const harmless = meant !== undefined || object === tlsSchema || object === bodyRuleSchema;
  return {
    path: [...path, key],
    onKey: true,
    message: `Unknown key "${key}".${hint}`,
    effect: restricts || restrictingKeys.includes(meant ?? '') ? 'closed' : harmless ? 'none' : 'read-only',
  };
}

const typeNames: Record<string, string> = {
  string: 'text in quotes',
  boolean: 'true or false, without quotes',
  number: 'a number',
  array: 'a list in [ ]',
  object: 'an object in { }',
  record: 'an object in { }',
};

function describe(issue: z.core.$ZodIssue, path: KeyPath): string {
  const key = `"${path.findLast((step) => typeof step === 'string')}"`;
  const subject = typeof path.at(-1) === 'number' ? `Each entry of ${key}` : key;
  if (issue.code === 'invalid_type') {
    return issue.input === undefined
      ? `${subject} is missing.`
      : `${subject} must be ${typeNames[issue.expected] ?? issue.expected}.`;
  }
  if (issue.code === 'invalid_value') {
    const values = issue.values.map(String);
    const hint = didYouMean(nearest(String(issue.input), values)) || ` Its values are ${listOf(values, 20)}.`;
    return `${JSON.stringify(issue.input)} is not a value of ${key}.${hint}`;
  }
  if (issue.code === 'too_small') return `${subject} cannot be ${issue.origin === 'string' ? 'empty' : 'negative'}.`;
  if (issue.code === 'too_big') return `${subject} cannot be more than ${issue.maximum}.`;
  return issue.message;
}

function withoutKey(value: unknown, [step, ...rest]: KeyPath): unknown {
  if (Array.isArray(value))
    return value.map((item: unknown, index) => (index === step ? withoutKey(item, rest) : item));
  const kept = Object.entries(value as object).filter(([key]) => rest.length > 0 || key !== step);
  return Object.fromEntries(kept.map(([key, item]) => [key, key === step ? withoutKey(item, rest) : item]));
}

/** Reads the value at `path`, and adds what is wrong with it to `mistakes`. Unknown keys alone do not lose the rest. */
export function check<T>(schema: z.ZodType<T>, value: unknown, path: KeyPath, mistakes: Mistake[]): T | undefined {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const inner = (issue: z.core.$ZodIssue) => issue.path as KeyPath;
  const strangers = result.error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys' ? issue.keys.map((key) => ({ at: inner(issue), key })) : [],
  );
  if (strangers.length > 0) {
    mistakes.push(...strangers.map(({ at, key }) => unknownKey([...path, ...at], key)));
    const rest = strangers.reduce((left, { at, key }) => withoutKey(left, [...at, key]), value);
    return check(schema, rest, path, mistakes);
  }
  for (const issue of result.error.issues) {
    const at = [...path, ...inner(issue)];
    mistakes.push({ path: at, message: describe(issue, at), effect: 'closed' });
  }
  return undefined;
}
