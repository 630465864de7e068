import { groupBy } from '../../../base/groupBy';
import type { ConfigFiles } from '../discovery/configFiles';
import { activeProfiles, Configuration } from '../discovery/configuration';
import { moduleOf } from '../discovery/fileKinds';
import { settingsFor } from '../discovery/modules';
import { agreed, definitionSign, definitionsIn, type Definition } from './definitions';
import type { Reading } from './readings';
import { SourceFile } from './source';
import { usageLimits, type SourceFiles } from './sourceFiles';
import { endingsOf, isCode, languageOf, type Language } from './usage';
import type { Surroundings } from './surroundings';

function sharedLength(a: string, b: string): number {
  const [one, other] = [a.split('/'), b.split('/')];
  return a === b ? one.length : one.findIndex((part, index) => part !== other[index]);
}

/** Of two that are as near, neither is taken. */
function nearest(files: string[], from: string): string | undefined {
  const compare = (a: string, b: string) =>
    sharedLength(b, from) - sharedLength(a, from) || a.split('/').length - b.split('/').length;
  const [file, second] = files.toSorted(compare);
  return file !== undefined && second !== undefined && compare(file, second) === 0 ? undefined : file;
}

function remembered<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

/** Answers what one file needs to know of the others. It remembers its answers until a file changes. */
export class Project {
  private parsed = new Map<string, Promise<SourceFile>>();
  private mentions = new Map<string, Promise<{ file: string }[]>>();
  private definitions: Promise<{ file: string; own: Definition[] }[]> | undefined;

  constructor(
    private readonly sources: SourceFiles,
    private readonly configs: ConfigFiles,
  ) {
    configs.onDidChange(() => (this.definitions = undefined));
    sources.onDidChange(() => {
      [this.parsed, this.mentions, this.definitions] = [new Map<string, never>(), new Map<string, never>(), undefined];
    });
  }

  /** The configuration that holds for a file under the profiles that are active by default. */
  async usualConfiguration(file: string): Promise<Configuration> {
    const settings = settingsFor(file, await this.configs.all());
    return new Configuration(settings, activeProfiles(settings));
  }

  /** `work` cannot wait for a file, so it runs again once those that it asked for have been read. */
  async around<T>(file: string, configuration: Configuration, work: (around: Surroundings) => T): Promise<T> {
    const wanted = new Map<string, () => Promise<unknown>>();
    const answering = <A>(kind: string, find: (name: string) => Promise<A>) => {
      const answers = new Map<string, A>();
      return (name: string) => {
        if (!answers.has(name) && answers.size < usageLimits.modules)
          wanted.set(
            `${kind} ${name}`,
            async () => answers.size < usageLimits.modules && answers.set(name, await find(name)),
          );
        return answers.get(name);
      };
    };
    const language = languageOf(file);
    const module = answering('module', async (name) =>
      isCode(language) ? this.module(name, file, language) : undefined,
    );
    const users = answering('users', async (name) => (isCode(language) ? this.users(name, file, language) : []));
    const definer = answering('definitions', () => this.definer(file));
    for (;;) {
      const result = work({
        configuration,
        module,
        users: (name) => users(name) ?? [],
        defined: (key) => definer('')?.(key),
      });
      if (wanted.size === 0) return result;
      for (const load of wanted.values()) await load();
      wanted.clear();
    }
  }

  private holdsFor(from: string, file: string): boolean {
    return this.sources.isTest(from) || !this.sources.isTest(file);
  }

  private async named(name: string, language: Language): Promise<string[]> {
    const tails = endingsOf(language).flatMap((end) =>
      ['', '/index', '/__init__'].map((inner) => `/${name}${inner}.${end}`),
    );
    const { files } = await this.sources.list();
    return files.filter((each) => each.includes(`/${name}`) && tails.some((tail) => each.endsWith(tail)));
  }

  private sourceOf(file: string, otherwise: Language): Promise<SourceFile> {
    const own = languageOf(file);
    return remembered(
      this.parsed,
      file,
      async () => new SourceFile(await this.sources.textOf(file), isCode(own) ? own : otherwise, file),
    );
  }

  private async module(name: string, from: string, language: Language): Promise<SourceFile | undefined> {
    const file = nearest(
      (await this.named(name, language)).filter((each) => each !== from),
      from,
    );
    return file === undefined ? undefined : this.sourceOf(file, language);
  }

  /** Where several files have that name, only those count that mean the same one as `from`. What a test passes is made up. */
  private async users(name: string, from: string, language: Language): Promise<SourceFile[]> {
    const endings = endingsOf(language).map((end) => `.${end}`);
    const mentioning = await remembered(this.mentions, `${language} ${name}`, async () => {
      const among = (file: string) => endings.some((end) => file.endsWith(end));
      return (await this.sources.search(among, (text) => text.includes(name))).map(({ file }) => ({ file }));
    });
    const namesakes = await this.named(name, language);
    const meant = nearest(namesakes, from);
    const users = mentioning
      .filter(({ file }) => file !== from && this.holdsFor(from, file) && nearest(namesakes, file) === meant)
      .slice(0, usageLimits.modules);
    return Promise.all(users.map(({ file }) => this.sourceOf(file, language)));
  }

  /** The nearest definition of a key wins. A jndi.properties holds in its own module only. */
  private async definer(from: string): Promise<(key: string) => Reading | undefined> {
    const files = (await (this.definitions ??= this.readDefinitions()))
      .filter(({ file }) => file !== from && this.holdsFor(from, file))
      .filter(({ file }) => languageOf(file) !== 'jndi' || from.startsWith(moduleOf(file)));
    const levels = [...groupBy(files, ({ file }) => sharedLength(file, from))].sort(([a], [b]) => a - b);
    const found = new Map(levels.flatMap(([, alike]) => [...agreed(alike.flatMap(({ own }) => own))]));
    return (key) => found.get(key);
  }

  private async readDefinitions(): Promise<{ file: string; own: Definition[] }[]> {
    const among = (file: string) => /\.(?:java|kt|xml|properties)$/.test(file);
    const found = [];
    for (const { file, text } of await this.sources.search(among, (text) => definitionSign.test(text))) {
      const read = (around: Surroundings) => definitionsIn(text, languageOf(file) ?? 'xml', around);
      found.push({ file, own: await this.around(file, await this.usualConfiguration(file), read) });
    }
    return found;
  }
}
