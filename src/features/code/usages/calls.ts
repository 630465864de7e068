import { patterns, type Pattern } from './patterns';
import type { Language } from './usage';

interface Table {
  /** Matches the opening bracket of each call of a pattern. C# may leave the type out after `new`. */
  calls: RegExp;
  byCall: Map<string, Pattern[]>;
}

function makeTable(language: Language): Table {
  const byCall = new Map<string, Pattern[]>();
  for (const pattern of patterns.filter(({ languages }) => languages.includes(language)))
    for (const call of pattern.calls) byCall.set(call, [...(byCall.get(call) ?? []), pattern]);
  const implied = language === 'csharp' ? String.raw`(?:\s+\w+\s*=\s*new)?` : '';
  const names = [...byCall.keys()].join('|');
  return { calls: new RegExp(String.raw`\((?<=(?<![\w$])((${names})${implied}\s*)\()`, 'g'), byCall };
}

const tables: Partial<Record<Language, Table>> = {};
export const tableOf = (language: Language): Table => (tables[language] ??= makeTable(language));

/** Whether a file has any call worth a closer look. It costs little, and needs nothing else to be read. */
export function mayHaveUsages(text: string, language: Language | 'xml'): boolean {
  return language === 'xml' || text.search(tableOf(language).calls) >= 0;
}

/** Stricter, since calls such as `send` and `from` are everywhere: the file must also show what the call belongs to. */
export function looksLikeMessaging(text: string, language: Language | 'xml'): boolean {
  if (language === 'xml') return true;
  const { calls, byCall } = tableOf(language);
  const called = new Set([...text.matchAll(calls)].flatMap(({ 2: call = '' }) => byCall.get(call) ?? []));
  return [...called].some(({ mentions, on, sign }) => {
    const signs = [mentions, on, sign].filter((each) => each !== undefined);
    return signs.length === 0 || signs.some((each) => each.test(text));
  });
}
