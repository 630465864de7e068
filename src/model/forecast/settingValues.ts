import { clip } from '../../base/text';
import { settingOf } from './activemqXml';
import type { XmlNode } from '../../base/xmlTree';

/** A value, or a clause that says why there is none. */
export type Known<T> = { value: T } | { why: string };

export type Lookup = (placeholder: string) => string | undefined;

const placeholder = /\$\{([^${}:]*)(?::([^${}]*))?\}/g;
const mostRounds = 10;
const mostLength = 4096;

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(placeholder)].map(([, name = '']) => name);
}

/** Fills in `${name}` and `${name:default}`, innermost first. */
export function expand(text: string, lookup: Lookup): Known<string> {
  let value = text;
  for (let round = 0; round < mostRounds && value.length < mostLength; round++) {
    value = value.replace(placeholder, (whole, name: string, usual?: string) => {
      const found = lookup(name) ?? usual ?? whole;
      return found.length < mostLength ? found : whole;
    });
  }
  return /[$#]\{/.test(value)
    ? { why: `the placeholder in "${clip(text, 80)}" cannot be resolved` }
    : { value: value.trim() };
}

function settingReader<T>(kind: string, unset: T, parse: (text: string) => T | undefined) {
  return (node: XmlNode, name: string, lookup: Lookup, usual = unset): Known<T> => {
    const text = settingOf(node, name)?.value;
    if (text === undefined) return { value: usual };
    const expanded = expand(text, lookup);
    const value = 'value' in expanded ? parse(expanded.value) : undefined;
    if (value !== undefined) return { value };
    const problem = 'why' in expanded ? expanded.why : `"${clip(text, 80)}" is not ${kind}`;
    return { why: `for ${name} at line ${node.line}, ${problem}` };
  };
}

export const numberSetting = settingReader('a whole number', 0, (text) =>
  /^([+-]?\d+|0x[\da-f]+)$/i.test(text) ? Number(text) : undefined,
);

export const flagSetting = settingReader('true or false', false, (text) =>
  /^(true|on|yes|1)$/i.test(text) ? true : /^(false|off|no|0)$/i.test(text) ? false : undefined,
);
