import { patterns, type Pattern } from './patterns';
import { isCode, type Language, type Markup } from './usage';

interface Table {
  /** Matches the opening bracket of each call of a pattern. C# may leave the type out after `new`. */
  calls: RegExp;
  byCall: Map<string, Pattern[]>;
}

function makeTable(language: Language): Table {
  const byCall = new Map<string, Pattern[]>();
  for (const pattern of patterns.filter(({ languages }) => languages.includes(language)))
    for (const call of pattern.calls) byCall.set(call, [...(byCall.get(call) ?? []), pattern]);
  const implied = language === 'csharp' ? String.raw`(?:<[\w., ]+>|\s+\w+\s*=\s*new)?` : '';
  const names = [...byCall.keys()].join('|');
  return { calls: new RegExp(String.raw`\((?<=(?<![\w$])((${names})${implied}\s*)\()`, 'g'), byCall };
}

const tables: Partial<Record<Language, Table>> = {};
export const tableOf = (language: Language): Table => (tables[language] ??= makeTable(language));

/** A file with no code must show all of these. */
const markupSigns: Record<Markup, RegExp[]> = {
  broker: [],
  jndi: [/^[ \t]*(?:queue|topic)\./m],
  xml: [
    /camel\.apache\.org|<route[\s>]|(?:schema|integration)\/jms|(?:springframework|integration|qpid)\.jms\.|activemq\.[\w.]*ActiveMQ|physicalName|<jms-|<admin-object-resource|<activation-config/,
  ],
  yaml: [/\bfrom:/, /\bsteps:/, /\buri:|\bfrom: *["']?[\w-]+:/],
};

/** Whether a file has any call worth a closer look. It costs little, and needs nothing else to be read. */
export function mayHaveUsages(text: string, language: Language | Markup): boolean {
  return isCode(language)
    ? text.search(tableOf(language).calls) >= 0
    : markupSigns[language].every((sign) => sign.test(text));
}

/** Stricter, since calls such as `send` and `from` are everywhere: the file must also show what the call belongs to. */
export function looksLikeMessaging(text: string, language: Language | Markup): boolean {
  if (!isCode(language)) return mayHaveUsages(text, language);
  const { calls, byCall } = tableOf(language);
  const called = new Set([...text.matchAll(calls)].flatMap(({ 2: call = '' }) => byCall.get(call) ?? []));
  return [...called].some(({ mentions, on, sign }) =>
    sign ? sign.test(text) : (!mentions && !on) || mentions?.test(text) || on?.test(text),
  );
}
