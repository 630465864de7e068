import type { Setting } from '../discovery/setting';

export type Language = 'java' | 'kotlin' | 'script' | 'python' | 'csharp';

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

const brokerFiles = ['broker.xml', 'activemq.xml'];

export const sourceGlob = `**/{${[...Object.keys(languages).map((end) => `*.${end}`), ...brokerFiles].join(',')}}`;

/** By the file's name, since the editor knows Kotlin only where an extension adds it. */
export function languageOf(file: string): Language | 'xml' | undefined {
  if (brokerFiles.some((name) => `/${file}`.endsWith(`/${name}`))) return 'xml';
  const end = file.slice(file.lastIndexOf('.') + 1);
  return Object.hasOwn(languages, end) ? languages[end] : undefined;
}

export function endingsOf(language: Language): string[] {
  const family = language === 'java' || language === 'kotlin' ? ['java', 'kotlin'] : [language];
  return Object.keys(languages).filter((end) => family.includes(languages[end] ?? ''));
}
