import { relaxed, type Setting } from './setting';

/** Placeholders may refer to each other, in a circle or doubling at each step. */
export const placeholderLimits = { lookups: 200, length: 10_000 };

export interface Filled {
  text: string;
  /** The setting that gave the first placeholder its value. */
  source?: Setting;
}

function closingBrace(text: string, from: number): number {
  for (let index = from, depth = 1; index < text.length; index++) {
    if (text[index] === '{') depth++;
    else if (text[index] === '}' && --depth === 0) return index;
  }
  return -1;
}

/** The settings that hold under some profiles. The environment of this process is never read. */
export class Configuration {
  private readonly exact = new Map<string, Setting>();
  private readonly loose = new Map<string, Setting>();

  /** A later setting overrides an earlier one, a profile's overrides those of no profile, and a later profile wins. */
  constructor(settings: readonly Setting[], profiles: readonly string[] = []) {
    const layers = [
      settings.filter((setting) => setting.profiles.length === 0),
      ...profiles.map((profile) => settings.filter((setting) => setting.profiles.includes(profile))),
    ];
    for (const setting of layers.flat()) {
      this.exact.set(setting.key, setting);
      this.loose.set(relaxed(setting.key), setting);
    }
  }

  all(): Setting[] {
    return [...this.exact.values()];
  }

  /** By any spelling of the key. `HOST` in `.env` must not hide behind a `host: ${HOST}` elsewhere. */
  find(key: string): Setting | undefined {
    return (/^[A-Z\d_]+$/.test(key) ? this.exact.get(key) : undefined) ?? this.loose.get(relaxed(key));
  }

  /** `undefined` where the key is not set, or has a placeholder with no value. */
  get(key: string): Filled | undefined {
    const setting = this.find(key);
    const filled = setting && this.fill(setting.value, [setting]);
    return filled && { text: filled.text.trim(), source: setting };
  }

  /** Fills `${key}`, `${key:default}` and the shell's `${KEY:-default}`. `within` are settings that may not serve. */
  fill(text: string, within: Setting[] = [], budget = { ...placeholderLimits }): Filled | undefined {
    const start = text.indexOf('${');
    if (start < 0) return { text };
    const end = closingBrace(text, start + 2);
    if (end < 0 || budget.lookups-- <= 0) return undefined;
    const inside = text.slice(start + 2, end).replace(/^env:(?=[A-Z])/, '');
    const [, key = '', mark, fallback = ''] = /^([A-Z\d_]+(?=-(?:$|[^A-Z]))|[^:]*)(:[-?]?|-)?(.*)$/s.exec(inside) ?? [];
    const found = this.find(key.trim());
    const source = found && !within.includes(found) && (found.value || mark !== ':-') ? found : undefined;
    const value =
      (source && this.fill(source.value, [...within, source], budget)) ??
      (mark === undefined || mark === ':?' ? undefined : this.fill(fallback, within, budget));
    const rest = value && this.fill(text.slice(end + 1), within, budget);
    if (!value || !rest) return undefined;
    const whole = text.slice(0, start) + value.text + rest.text;
    return whole.length > budget.length ? undefined : { text: whole, source: source ?? value.source ?? rest.source };
  }
}

/** The profiles that the files themselves switch on. */
export function activeProfiles(settings: readonly Setting[]): string[] {
  const base = new Configuration(settings);
  const keys = ['spring.profiles.active', 'spring.profiles.active[0]', 'quarkus.profile', 'spring.profiles.default'];
  const named = keys.map((key) => base.get(key)?.text).find(Boolean) ?? 'default';
  return named.split(',').map((name) => name.trim());
}
