import { withProfiles, type Setting } from './setting';

const escapes: Record<string, string> = { t: '\t', n: '\n', r: '\r', f: '\f' };

function unescaped(text: string): string {
  return text.replace(/\\(u[0-9a-f]{4}|.)/gis, (_, escape: string) =>
    escape.length > 1 ? String.fromCharCode(parseInt(escape.slice(1), 16)) : (escapes[escape] ?? escape),
  );
}

function continues(line: string): boolean {
  let slashes = 0;
  while (line[line.length - 1 - slashes] === '\\') slashes++;
  return slashes % 2 === 1;
}

/** A Java properties file, in which Spring's `#---` starts another document. */
export function readProperties(text: string, file: string): Setting[] {
  const lines = text.split(/\r\n?|\n/);
  const documents: Setting[][] = [[]];
  for (let next = 0; next < lines.length;) {
    const line = next;
    let part = lines[next++]?.trimStart() ?? '';
    if (/^[#!]---\s*$/.test(part)) documents.push([]);
    if (/^([#!]|$)/.test(part)) continue;
    let before = '';
    while (continues(part)) [before, part] = [before + part.slice(0, -1), lines[next++]?.trimStart() ?? ''];
    const [, key = '', value = ''] = /^((?:\\.|[^\s=:\\])*)\s*[=:]?\s*(.*)$/s.exec(before + part) ?? [];
    documents.at(-1)?.push({ key: unescaped(key), value: unescaped(value), file, line, profiles: [] });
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
