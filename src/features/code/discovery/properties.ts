import { Comment, Pair, parseLines } from 'dot-properties';
import { lineFinder } from './lines';
import { withProfiles, type Setting } from './setting';

/** A Java properties file, in which Spring's `#---` starts another document. */
export function readProperties(text: string, file: string): Setting[] {
  // The parser takes a backslash before a lone CR for an escape.
  const source = text.replace(/\r\n?/g, '\n');
  const lineAt = lineFinder(source);
  const documents: Setting[][] = [[]];
  for (const node of parseLines(source, true)) {
    if (node instanceof Comment && /^[#!]---\s*$/.test(node.comment)) documents.push([]);
    if (node instanceof Pair)
      documents.at(-1)?.push({ key: node.key, value: node.value, file, line: lineAt(node.range[0]), profiles: [] });
  }
  return documents.flatMap(withProfiles);
}

/** An `.env` file. Its readers pass over a line that is no assignment, and so does this. */
export function readDotenv(text: string, file: string): Setting[] {
  return text.split(/\r\n?|\n/).flatMap((written, line) => {
    const [, key, rest = ''] = /^(?:export\s+)?([\w.-]+)\s*[=:]\s*(.*)$/.exec(written.trim()) ?? [];
    const [, double, single] = /^(?:"((?:\\.|[^"\\])*)"|'([^']*)')/.exec(rest) ?? [];
    const value = double?.replace(/\\(["\\])/g, '$1') ?? single ?? rest.replace(/(^|\s)#.*/, '').trim();
    return key ? [{ key, value, file, line, profiles: [] }] : [];
  });
}
