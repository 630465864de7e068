import { groupBy } from '../../../base/groupBy';
import type { XmlNode } from '../../../base/xmlTree';
import { isForTests, moduleOf, nameOf, type FileKind } from './fileKinds';
import { relaxed, type Setting } from './setting';

export interface ConfigFile {
  file: string;
  kind: FileKind;
  settings: Setting[];
  acceptors: XmlNode[];
}

/** Weakest first, as Spring, Quarkus and dotenv lay them over each other. */
const strengths = [
  /^\.env\.(example|sample|template|dist)$/,
  /^microprofile/,
  /\.ya?ml$/,
  /\.(properties|json|config)$/,
  /^\.env(?!.*\.local$)/,
  /^/,
];

function byStrength(a: ConfigFile, b: ConfigFile): number {
  const strength = ({ file }: ConfigFile) => strengths.findIndex((pattern) => pattern.test(nameOf(file)));
  return (
    Number(isForTests(a.file)) - Number(isForTests(b.file)) ||
    strength(a) - strength(b) ||
    moduleOf(a.file).length - moduleOf(b.file).length
  );
}

/** The settings of the projects that a path lies in, weakest first. Those for tests hold only in a test. */
export function settingsAround(path: string, files: readonly ConfigFile[], kinds: FileKind[]): Setting[] {
  return files
    .filter(({ file, kind }) => kinds.includes(kind) && path.startsWith(moduleOf(file)))
    .filter(({ file }) => isForTests(path) || !isForTests(file))
    .sort(byStrength)
    .flatMap(({ settings }) => settings);
}

/** For code. A library module has no configuration of its own, and takes the application's where there is just one. */
export function settingsFor(source: string, files: readonly ConfigFile[]): Setting[] {
  const main = source.endsWith('.cs') ? 'appsettings' : 'application';
  const modules = new Set(files.filter(({ kind }) => kind === main).map(({ file }) => moduleOf(file)));
  const [only] = modules;
  const borrows =
    modules.size === 1 && only !== undefined && !source.startsWith(only) && /\.(java|kts?|cs)$/.test(source);
  const path = borrows ? only : source;
  // Which of its own properties files the code loads is not known, so only what they agree on counts.
  const own = [...groupBy(settingsAround(path, files, ['properties']), ({ key }) => relaxed(key)).values()];
  const agreed = own.filter((alike) => new Set(alike.map(({ value }) => value)).size === 1).flat();
  return [...agreed, ...settingsAround(path, files, [main, 'dotenv'])];
}
