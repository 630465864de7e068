import { isAlias, isMap, isScalar, isSeq, parseAllDocuments, type Document } from 'yaml';
import { overLimit } from '../../../base/errors';
import { lineFinder } from './lines';
import { unparsable, type Setting } from './setting';

/** Aliases can make a small file stand for any number of values, or for an endless nesting. */
export const yamlLimits = { values: 50_000, depth: 64 };

function flatten(document: Document, file: string, lineAt: (offset: number) => number): Setting[] {
  const settings: Setting[] = [];
  let visited = 0;
  const visit = (node: unknown, key: string, depth: number): void => {
    if (++visited > yamlLimits.values || depth > yamlLimits.depth)
      throw overLimit('It holds too many values, or nests them too deeply.');
    if (isAlias(node)) return visit(node.resolve(document), key, depth + 1);
    if (isScalar(node)) {
      const value = typeof node.value === 'string' ? node.value : '';
      settings.push({ key, value, file, line: lineAt(node.range?.[0] ?? 0), profiles: [] });
    } else if (isSeq(node)) {
      node.items.forEach((item, index) => visit(item, `${key}[${index}]`, depth + 1));
    } else if (isMap(node)) {
      const pairs = node.items.map(({ key, value }) => ({ name: isScalar(key) ? String(key.value) : '', value }));
      // What is merged in comes first, so that the map's own keys win.
      for (const { value } of pairs.filter(({ name }) => name === '<<'))
        for (const each of isSeq(value) ? value.items.toReversed() : [value]) visit(each, key, depth + 1);
      for (const { name, value } of pairs.filter(({ name }) => name !== '<<'))
        visit(value, key ? `${key}.${name}` : name, depth + 1);
    }
  };
  visit(document.contents, '', 0);
  return settings;
}

/** Each document as dotted keys, such as `services.mq.ports[0]`. Every value stays the text that it was written as. */
export function readYaml(written: string, file: string): Setting[][] {
  // Maven fills in @project.version@ before the application reads the file. Until then it is not YAML.
  const text = written.replace(/\r(?!\n)/g, '\n').replace(/(?<=[:-] +)@([\w.-]+)@/g, '$${$1}');
  const lineAt = lineFinder(text);
  return parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false }).map((document) => {
    const [error] = document.errors;
    if (error) throw unparsable('YAML', lineAt(error.pos[0]));
    return flatten(document, file, lineAt);
  });
}
