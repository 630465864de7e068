import * as z from 'zod';
import type { BodyRule } from '../body/hints';
import { type Environment, likelyEnvironment } from './environments';
import { defaultKind, kindFacts } from './kinds';
import { type Mistake, type KeyPath, check } from './mistakes';
import type { MaskingRule } from './profile';
import {
  bodyRuleSchema,
  type ConnectionEntry,
  entrySchema,
  environmentSchema,
  fileSchema,
  fileVersion,
  maskingSchema,
} from './schema';
import { hasVariable } from './variables';

export interface DeclaredEntry {
  entry: ConnectionEntry;
  /** Its place in the list. */
  index: number;
  /** The mistake that disables this entry. */
  fault?: string;
  /** It has a key that we do not recognise, so it may not write. */
  doubtful: boolean;
}

/** What one connection file, or the user's settings, declares. */
export interface Declarations {
  entries: DeclaredEntry[];
  environments: Environment[];
  masking: MaskingRule[];
  /** A masking rule could not be read, so no content may be shown. */
  maskingFault: boolean;
  bodies: BodyRule[];
  mistakes: Mistake[];
}

export type DeclaredIn = 'shared' | 'personal';

const looseText = z.string().trim().min(1).optional().catch(undefined);

/** Enough of a broken entry to list it, and to let it bind the connections with its name or endpoint. */
function remainsOf(value: unknown, index: number): ConnectionEntry {
  const remains = z.object({
    name: looseText,
    managementUrl: looseText,
    amqpUrl: looseText,
    brokerUrl: looseText,
    environment: looseText,
  });
  const { name = `connection ${index + 1}`, ...rest } = remains.safeParse(value).data ?? {};
  return { name, ...rest };
}

export function hasAddress({ managementUrl, amqpUrl, brokerUrl, nodes }: ConnectionEntry): boolean {
  return Boolean(managementUrl ?? amqpUrl ?? brokerUrl ?? nodes?.length);
}

function reviewEntry(
  entry: ConnectionEntry,
  path: KeyPath,
  origin: DeclaredIn,
  environments: Environment[],
): Mistake[] {
  const mistakes: Mistake[] = [];
  const add = (effect: Mistake['effect'], at: KeyPath, message: string) =>
    mistakes.push({ path: [...path, ...at], message, effect });
  const { messaging, title } = kindFacts[entry.kind ?? defaultKind];
  const portAlone = messaging?.enough && (entry.amqpUrl ?? entry.brokerUrl);
  // A personal entry with no address adjusts the shared one of its name.
  if (origin === 'shared' && !entry.managementUrl && !entry.nodes?.length && !portAlone) {
    add(
      'closed',
      ['name'],
      `"${entry.name}" needs a "managementUrl"${messaging?.enough ? ', a "brokerUrl" or an "amqpUrl"' : ''}.`,
    );
  }
  if (!messaging) {
    const ignored = `${title} takes no "brokerUrl", so it is ignored.`;
    if (entry.brokerUrl) add('none', ['brokerUrl'], ignored);
    for (const [index, node] of entry.nodes?.entries() ?? []) {
      if (node.brokerUrl) add('none', ['nodes', index, 'brokerUrl'], ignored);
    }
  }
  const secrets = {
    password: entry.password,
    amqpPassword: entry.amqpPassword,
    'tls.passphrase': entry.tls?.passphrase,
    'tls.keyPassphrase': entry.tls?.keyPassphrase,
    'tls.caPassphrase': entry.tls?.caPassphrase,
  };
  for (const [key, value] of Object.entries(secrets)) {
    if (!value || hasVariable(value)) continue;
    add('none', key.split('.'), `"${key}" is written in plain text. Use \${env:NAME}, or remove it to be asked once.`);
  }
  const names = entry.nodes?.map((node) => node.name) ?? [];
  for (const [index, name] of names.entries()) {
    if (name && names.indexOf(name) < index) add('closed', ['nodes', index, 'name'], `Two nodes are named "${name}".`);
  }
  const likely = entry.environment && likelyEnvironment(entry.environment, environments);
  if (likely) {
    const until = 'Its restrictions apply until this name has its own entry in "environments".';
    add('none', ['environment'], `"${entry.environment}" is not declared. Did you mean "${likely}"? ${until}`);
  }
  return mistakes;
}

function versionMistake(version: unknown): Mistake | undefined {
  if (version === undefined || version === fileVersion || version === String(fileVersion)) return undefined;
  const message =
    Number(version) > fileVersion
      ? `This file has version ${Number(version)}, and this Queuescope reads version ${fileVersion}. Update the extension.`
      : `"version" must be ${fileVersion}.`;
  return { path: ['version'], message, effect: 'closed' };
}

const anyValue = z.unknown().optional();
const outline = z.strictObject(Object.fromEntries(Object.keys(fileSchema.shape).map((key) => [key, anyValue])));

/** Reads every part on its own, so that a mistake closes only what it bears on. `found` are mistakes in the text. */
export function readDeclarations(value: unknown, origin: DeclaredIn, found: readonly Mistake[] = []): Declarations {
  const mistakes = [...found];
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
  if (!isObject)
    mistakes.push({ path: [], message: 'The file must hold an object with "connections".', effect: 'closed' });
  const file = (isObject ? check(outline, value, [], mistakes) : undefined) ?? {};
  const list = (key: string) => check(z.array(z.unknown()), file[key] ?? [], [key], mistakes) ?? [];

  const wrongVersion = versionMistake(file.version);
  if (wrongVersion) {
    const entries = list('connections').map((item, index) => ({
      entry: remainsOf(item, index),
      index,
      fault: wrongVersion.message,
      doubtful: true,
    }));
    return { entries, environments: [], masking: [], maskingFault: true, bodies: [], mistakes: [wrongVersion] };
  }

  const table = check(z.record(z.string(), z.unknown()), file.environments ?? {}, ['environments'], mistakes) ?? {};
  const environments = Object.entries(table).map(([name, item]): Environment => ({
    name,
    ...check(environmentSchema, item, ['environments', name], mistakes),
  }));
  const masking = list('masking').flatMap((item, index) => {
    const { property, pattern } = check(maskingSchema, item, ['masking', index], mistakes) ?? {};
    return [...(property ? [{ property }] : []), ...(pattern ? [{ pattern }] : [])];
  });
  const bodies = list('bodies').flatMap(
    (item, index) => check(bodyRuleSchema, item, ['bodies', index], mistakes) ?? [],
  );
  const names = new Set<string>();
  const entries = list('connections').map((item, index) => {
    const path = ['connections', index];
    const entry = check(entrySchema, item, path, mistakes);
    if (!entry) return remainsOf(item, index);
    mistakes.push(...reviewEntry(entry, path, origin, environments));
    if (names.has(entry.name)) {
      mistakes.push({
        path: [...path, 'name'],
        message: `Two connections are named "${entry.name}".`,
        effect: 'closed',
      });
    }
    names.add(entry.name);
    return entry;
  });

  const bearingOn = (section: string, step: string | number, effect: Mistake['effect']) =>
    mistakes.find(
      (mistake) =>
        mistake.effect === effect && (isGeneral(mistake) || (mistake.path[0] === section && mistake.path[1] === step)),
    );
  return {
    entries: entries.map((entry, index) => ({
      entry,
      index,
      fault: bearingOn('connections', index, 'closed')?.message,
      doubtful: bearingOn('connections', index, 'read-only') !== undefined,
    })),
    environments: environments.map((each) => ({
      ...each,
      fault: bearingOn('environments', each.name, 'closed')?.message,
    })),
    masking,
    maskingFault: mistakes.some(({ path }) => path[0] === 'masking'),
    bodies,
    mistakes,
  };
}

/** Whether a mistake bears on every connection, rather than on one entry, one environment, or a rule for content. */
export function isGeneral({ path }: Mistake): boolean {
  return path[0] !== 'masking' && path[0] !== 'bodies' && path.length < 2;
}

/** A mistake's message, followed by what it does until it is put right. */
export function withConsequence(mistake: Mistake): string {
  const { path, message, effect } = mistake;
  if (path[0] === 'masking') return `${message} Message content stays hidden until this is fixed.`;
  if (effect === 'none') return message;
  if (path[0] === 'bodies') return `${message} It is ignored until this is fixed.`;
  const subject = isGeneral(mistake)
    ? 'Every connection here'
    : path[0] === 'environments'
      ? 'Every connection in this environment'
      : 'This connection';
  return `${message.replace(/[^.?…]$/, '$&.')} ${subject} is ${effect === 'closed' ? 'disabled' : 'read-only'} until this is fixed.`;
}
