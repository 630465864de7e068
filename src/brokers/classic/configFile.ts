import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { parseLines } from 'dot-properties';
import { invalid, overLimit, QueuescopeError, toQueuescopeError } from '../../base/errors';
import { type BrokerElement, readActivemqXml, settingOf } from '../../model/forecast/activemqXml';
import { PurgePolicy } from '../../model/forecast/purgePolicy';
import { expand, type Lookup, placeholdersIn } from '../../model/forecast/settingValues';
import { descendants, type XmlNode } from '../../base/xmlTree';
import { formatBytes, listOf } from '../../base/text';
import { decodeTextFile } from '../../base/textFile';
import { systemProperty } from './management';
import type { ClassicNode } from './node';

export const mostConfigBytes = 4 * 1024 * 1024;

const bearsOnRemoval =
  /^(brokerName|queue|topic|physicalName|value|schedulePeriodForDestinationPurge|maxPurged\w+|gc\w+|inactive\w+)$/;

export interface Config {
  broker: BrokerElement;
  lookup: Lookup;
  policy: PurgePolicy;
  /** The assumptions made in reading the file, a sentence each. */
  basis: string[];
}

/** Rejects with a problem that follows "FILE cannot be used." */
export async function readConfig(node: ClassicNode, file: string, signal: AbortSignal): Promise<Config> {
  const { brokers, properties, propertyFiles } = readActivemqXml(decodeTextFile(await readBytes(file, signal)));
  const values = new Map(properties);
  for (const name of propertyFiles) {
    // The broker's own folders are not ours, so such a file is looked for beside this one.
    const bytes = await readBytes(path.join(path.dirname(file), name), signal).catch(() => new Uint8Array());
    for (const [key, value] of propertiesIn(name, bytes)) values.set(key, value);
  }
  const used = brokers.flatMap(({ node }) => [...placeholdersUnder(node), ...routingPlaceholders(node)]);
  const wanted = [...new Set(used)].filter((name) => !values.has(name));
  for (const [name, value] of await systemProperties(node, wanted, signal)) values.set(name, value);
  const assumed = new Set<string>();
  const lookup: Lookup = (name) => values.get(name) ?? void assumed.add(name);

  const nameOf = (broker: XmlNode) => {
    const name = expand(settingOf(broker, 'brokerName')?.value ?? '', (key) => values.get(key));
    return ('value' in name && name.value) || null;
  };
  const live = node.identity.name;
  // The broker replaces odd characters in its name.
  const broker =
    brokers.find((each) => nameOf(each.node)?.replace(/[^\w.:-]/g, '_') === live) ??
    (brokers.length === 1 ? brokers.find((each) => nameOf(each.node) === null) : undefined);
  if (!broker) {
    const names = listOf(brokers.map((each) => nameOf(each.node) ?? 'one with no name'));
    throw invalid(names ? `It configures ${names}, and this broker is named ${live}.` : 'It has no <broker> element.');
  }
  return {
    broker,
    lookup,
    policy: new PurgePolicy(broker, lookup),
    get basis() {
      const unset = `${listOf([...assumed].map((name) => `\${${name}}`))} could not be found in the file, its property files or the broker's system properties. Where a placeholder has a default, that is assumed.`;
      return [
        `The rules come from ${file}. The broker does not show them, so this holds only if it runs with that file.`,
        ...(assumed.size > 0 ? [unset] : []),
      ];
    },
  };
}

function placeholdersUnder({ attributes, children }: XmlNode): string[] {
  const own = [...attributes].flatMap(([name, { value }]) => (bearsOnRemoval.test(name) ? placeholdersIn(value) : []));
  const policy = children.filter(({ name }) => /policy|defaultEntry|^(property|destination|queue|topic)$/i.test(name));
  return [...own, ...policy.flatMap(placeholdersUnder)];
}

function routingPlaceholders(broker: XmlNode): string[] {
  const within = ({ attributes, children }: XmlNode): string[] => [
    ...[...attributes.values()].flatMap(({ value }) => placeholdersIn(value)),
    ...children.flatMap(within),
  ];
  return descendants(broker, 'destinationInterceptors', 'deadLetterStrategy').flatMap(within);
}

/** One by one, since the whole table often holds passwords. */
async function systemProperties(
  { management }: ClassicNode,
  names: string[],
  signal: AbortSignal,
): Promise<[string, string][]> {
  const plain = names.filter((name) => /^[\w.-]+$/.test(name));
  const answers = await management.bulk(plain.map(systemProperty), signal);
  return plain.flatMap((name, index) => {
    const answer = answers[index];
    return answer?.ok && typeof answer.value === 'string' ? [[name, answer.value]] : [];
  });
}

async function readBytes(file: string, signal: AbortSignal): Promise<Buffer> {
  try {
    const found = await stat(file);
    if (!found.isFile()) throw invalid('It is not a file.');
    if (found.size > mostConfigBytes) throw overLimit(`It is larger than ${formatBytes(mostConfigBytes)}.`);
    return await readFile(file, { signal });
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (!code?.startsWith('E')) throw cause;
    throw new QueuescopeError('storage', code === 'ENOENT' ? 'It does not exist.' : `It cannot be read (${code}).`, {
      cause,
    });
  }
}

/**
 * A file that exists but is not text is refused, since the placeholders' defaults would silently replace its values.
 */
function propertiesIn(name: string, bytes: Uint8Array): [string, string][] {
  try {
    return parseLines(decodeTextFile(bytes)).filter((line): line is [string, string] => Array.isArray(line));
  } catch (cause) {
    throw new QueuescopeError('invalid-input', `In ${name}: ${toQueuescopeError(cause).message}`, { cause });
  }
}
