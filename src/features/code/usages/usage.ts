import type { Setting } from '../discovery/setting';

export type Language = 'java' | 'kotlin' | 'script' | 'python' | 'csharp';

/** Files that name destinations and hold no code. `broker` is a broker's own XML. */
export type Markup = 'broker' | 'xml' | 'yaml' | 'jndi';

/** `names` is for code that creates a destination without showing what it is used for. */
export type Role = 'listens' | 'sends' | 'names' | 'declares';

export interface NamedDestination {
  /** A queue or address, or `address::queue`. */
  name: string;
  /** With the `/queue/` or `topic://` that it was written with, which a broker may or may not take off. */
  written: string;
  /** The kind of destination that the code treats it as, if it says. */
  kind: 'queue' | 'address' | undefined;
}

/** A place in a file that names a queue or address. */
export interface Usage extends NamedDestination {
  role: Role;
  /** The offsets of the expression that gives the name. */
  start: number;
  end: number;
  /** The setting that the name came from. */
  source?: Setting;
}

const languages: Record<string, Language> = {
  java: 'java',
  kt: 'kotlin',
  kts: 'kotlin',
  py: 'python',
  cs: 'csharp',
  ...Object.fromEntries(['ts', 'tsx', 'mts', 'cts', 'js', 'jsx', 'mjs', 'cjs'].map((end) => [end, 'script'])),
};

const endings: Record<string, Language | Markup> = { ...languages, xml: 'xml', yaml: 'yaml', yml: 'yaml' };
const names: Record<string, Markup> = { 'broker.xml': 'broker', 'activemq.xml': 'broker', 'jndi.properties': 'jndi' };

export const sourceGlob = `**/{${Object.keys(endings)
  .map((end) => `*.${end}`)
  .join(',')},jndi.properties}`;

/** By the file's name, since the editor knows Kotlin only where an extension adds it. */
export function languageOf(file: string): Language | Markup | undefined {
  const [name, end] = [file.slice(file.lastIndexOf('/') + 1), file.slice(file.lastIndexOf('.') + 1)];
  return Object.hasOwn(names, name) ? names[name] : Object.hasOwn(endings, end) ? endings[end] : undefined;
}

export const isCode = (language: Language | Markup | undefined): language is Language =>
  Object.values(languages).some((each) => each === language);

export function endingsOf(language: Language): string[] {
  const family = language === 'java' || language === 'kotlin' ? ['java', 'kotlin'] : [language];
  return Object.keys(languages).filter((end) => family.includes(languages[end] ?? ''));
}
