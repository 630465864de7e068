import { activeProfiles, Configuration } from '../discovery/configuration';
import { settingsFor, type ConfigFile } from '../discovery/modules';
import { lineFinder } from '../discovery/lines';
import { Emitter } from '../../../base/emitter';
import { cancelled } from '../../../base/errors';
import { findUsages } from './findUsages';
import { languageOf, type Usage } from './usage';
import type { ConfigFiles } from '../discovery/configFiles';
import { mayHaveUsages } from './calls';
import type { SourceFiles } from './sourceFiles';
import { Project } from './project';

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

/** Finds the queues that code names, following it into configuration files and into the files of its constants. */
export class UsageFinder {
  private readonly changed = new Emitter();
  /** A file that others depend on has changed. */
  readonly onDidChange = this.changed.event;
  private readonly project: Project;
  private latest: { files: ConfigFile[]; key: string; configuration: Configuration } | undefined;

  constructor(
    private readonly sources: SourceFiles,
    private readonly configs: ConfigFiles,
  ) {
    this.project = new Project(sources, configs);
    configs.onDidChange(() => this.changed.fire());
    sources.onDidChange(() => this.changed.fire());
  }

  /** `environment` is that of the connection, and chooses the profile that placeholders are read under. */
  async inText(file: string, text: string, environment: string | null): Promise<Usage[]> {
    const language = languageOf(file);
    if (!language || !mayHaveUsages(text, language)) return [];
    const configuration = await this.configuration(file, environment);
    if (language !== 'yaml')
      return this.project.around(file, configuration, (around) => findUsages(text, language, around, file));
    // The parser would otherwise load with the product.
    const { usagesInYaml } = await import('./yamlUsages');
    return this.project.around(file, configuration, (around) => usagesInYaml(text, around));
  }

  /** `unsaved` gives the text of a file that is open. `unread` counts those that are too large, unreadable or not text. */
  async everywhere(
    environment: string | null,
    unsaved: (file: string) => string | undefined,
    signal: AbortSignal,
  ): Promise<{ usages: PlacedUsage[]; files: number; unread: number; listedAll: boolean }> {
    const { files, complete } = await this.sources.list();
    const usages: PlacedUsage[] = [];
    let unread = 0;
    for (let next = 0; next < files.length; next += 32) {
      if (signal.aborted) throw cancelled();
      const batch = files.slice(next, next + 32);
      const texts = await Promise.all(
        batch.map(async (file) => ({ file, text: unsaved(file) ?? (await this.sources.read(file)) })),
      );
      for (const { file, text } of texts) {
        if (text === undefined) unread++;
        else usages.push(...placed(file, text, await this.inText(file, text, environment)));
      }
    }
    return { usages, files: files.length, unread, listedAll: complete };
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
