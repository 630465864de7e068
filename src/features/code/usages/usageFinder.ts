import { activeProfiles, Configuration } from '../discovery/configuration';
import { settingsFor, type ConfigFile } from '../discovery/modules';
import { lineFinder } from '../discovery/lines';
import { Emitter } from '../../../base/emitter';
import { cancelled, settle } from '../../../base/errors';
import { decodeTextFile } from '../../../base/textFile';
import { findUsages } from './findUsages';
import { SourceFile } from './source';
import { endingsOf, languageOf, sourceGlob, type Language, type Usage } from './usage';
import type { ConfigFiles } from '../discovery/configFiles';
import type { WorkspaceFiles } from '../discovery/workspaceFiles';
import { mayHaveUsages } from './calls';

export const usageLimits = { files: 20_000, modules: 30 };

export interface PlacedUsage extends Usage {
  file: string;
  /** Both count from 0. */
  line: number;
  character: number;
  /** The line of code. */
  code: string;
}

/** The profiles that a project is likely to run with in an environment. */
const profilesIn: Record<string, string[]> = {
  development: ['development', 'dev', 'local'],
  production: ['production', 'prod'],
  staging: ['staging', 'stage'],
};

function sharedLength(a: string, b: string): number {
  const [one, other] = [a.split('/'), b.split('/')];
  return one.findIndex((part, index) => part !== other[index]);
}

/** Finds the queues that code names, following it into configuration files and into the files of its constants. */
export class UsageFinder {
  private readonly changed = new Emitter();
  /** A file that others depend on has changed. */
  readonly onDidChange = this.changed.event;
  private readonly modules = new Map<string, SourceFile | undefined>();
  private listed: ReturnType<WorkspaceFiles['find']> | undefined;
  private latest: { files: ConfigFile[]; key: string; configuration: Configuration } | undefined;

  constructor(
    private readonly workspace: WorkspaceFiles,
    private readonly configs: ConfigFiles,
  ) {
    configs.onDidChange(() => this.changed.fire());
    workspace.onDidChange(({ file, listed }) => {
      if (listed) this.listed = undefined;
      if (this.modules.delete(file) || listed) this.changed.fire();
    });
  }

  /** `environment` is that of the connection, and chooses the profile that placeholders are read under. */
  async inText(file: string, text: string, environment: string | null): Promise<Usage[]> {
    const language = languageOf(file);
    if (!language || !mayHaveUsages(text, language)) return [];
    const configuration = await this.configuration(file, environment);
    const modules = new Map<string, SourceFile | undefined>();
    for (;;) {
      const wanted = new Set<string>();
      const module = (name: string) => (modules.has(name) ? modules.get(name) : void wanted.add(name));
      const usages = findUsages(text, language, { configuration, module });
      if (wanted.size === 0 || language === 'xml' || modules.size >= usageLimits.modules) return usages;
      for (const name of [...wanted].slice(0, usageLimits.modules - modules.size))
        modules.set(name, await this.module(name, file, language));
    }
  }

  /** `unsaved` gives the text of a file that is open. `unread` counts those that are too large, unreadable or not text. */
  async everywhere(
    environment: string | null,
    unsaved: (file: string) => string | undefined,
    signal: AbortSignal,
  ): Promise<{ usages: PlacedUsage[]; files: number; unread: number; listedAll: boolean }> {
    const { files, complete } = await this.list();
    const usages: PlacedUsage[] = [];
    let unread = 0;
    for (let next = 0; next < files.length; next += 32) {
      if (signal.aborted) throw cancelled();
      const batch = files.slice(next, next + 32);
      const texts = await Promise.all(
        batch.map(async (file) => ({ file, text: unsaved(file) ?? (await this.textOf(file)) })),
      );
      for (const { file, text } of texts) {
        if (text === undefined) unread++;
        else usages.push(...placed(file, text, await this.inText(file, text, environment)));
      }
    }
    return { usages, files: files.length, unread, listedAll: complete };
  }

  private list() {
    return (this.listed ??= this.workspace.find(sourceGlob, usageLimits.files));
  }

  private async textOf(file: string): Promise<string | undefined> {
    const read = await settle(this.workspace.read(file).then(decodeTextFile));
    return read.ok ? read.value : undefined;
  }

  private async configuration(file: string, environment: string | null): Promise<Configuration> {
    const files = await this.configs.all();
    const key = `${environment} ${file}`;
    if (this.latest?.files === files && this.latest.key === key) return this.latest.configuration;
    const settings = settingsFor(file, files);
    const named = environment?.toLowerCase() ?? '';
    const likely = Object.values(profilesIn).find((names) => names.includes(named)) ?? [named];
    const own = likely.filter((name) => settings.some(({ profiles }) => profiles.includes(name)));
    const configuration = new Configuration(settings, own.length > 0 ? own : activeProfiles(settings));
    this.latest = { files, key, configuration };
    return configuration;
  }

  /** The nearest file of that name. Of two that are as near, neither is taken. */
  private async module(name: string, from: string, language: Language): Promise<SourceFile | undefined> {
    const tails = endingsOf(language).flatMap((end) =>
      ['', '/index', '/__init__'].map((inner) => `/${name}${inner}.${end}`),
    );
    const [file, second] = (await this.list()).files
      .filter((each) => each.includes(`/${name}`) && each !== from && tails.some((tail) => each.endsWith(tail)))
      .sort((a, b) => sharedLength(b, from) - sharedLength(a, from) || a.split('/').length - b.split('/').length);
    const depth = (each: string) => `${sharedLength(each, from)} ${each.split('/').length}`;
    if (file === undefined || (second !== undefined && depth(second) === depth(file))) return undefined;
    if (!this.modules.has(file)) {
      const [text, own] = [await this.textOf(file), languageOf(file)];
      this.modules.set(file, text === undefined || !own || own === 'xml' ? undefined : new SourceFile(text, own));
    }
    return this.modules.get(file);
  }
}

function placed(file: string, text: string, usages: Usage[]): PlacedUsage[] {
  if (usages.length === 0) return [];
  const [lineAt, lines] = [lineFinder(text), text.split(/\r\n?|\n/)];
  return usages.map((usage) => {
    const line = lineAt(usage.start);
    const character =
      usage.start - 1 - Math.max(text.lastIndexOf('\n', usage.start), text.lastIndexOf('\r', usage.start));
    return { ...usage, file, line, character, code: lines[line]?.trim() ?? '' };
  });
}
