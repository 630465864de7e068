import type { Filled } from '../discovery/configuration';
import type { FileValues } from './surroundings';

const prefixes = new WeakMap<FileValues['names'], number>();

/** The prefix in a file's `@ConfigurationProperties` or `@ConfigMapping`, where that stands on a class. */
function annotatedPrefix(values: FileValues, depth: number): string | undefined {
  const { source, names } = values;
  if (source.language !== 'java' && source.language !== 'kotlin') return undefined;
  if (!prefixes.has(names)) {
    const [only, second] = source.code.matchAll(/@Config(?:urationProperties|Mapping)\s*\(/g);
    const onClass = only && !second && !source.code.slice(0, only.index).includes('{');
    prefixes.set(names, onClass ? only.index + only[0].length : -1);
  }
  const from = prefixes.get(names) ?? -1;
  const member = from >= 0 && source.members(from).find(({ name = 'value' }) => name === 'value' || name === 'prefix');
  return member ? values.of(member.value, depth + 1)?.text : undefined;
}

/** Pydantic fills the fields of such a class from the environment. */
function pydanticPrefix({ source }: FileValues, type: string): string | undefined {
  if (!source.code.includes(`class ${type}(BaseSettings)`)) return undefined;
  return /\benv_prefix\s*=\s*['"](\w*)/.exec(source.text)?.[1] ?? '';
}

/** The section of .NET's configuration that the project binds a class to. */
function boundSection(values: FileValues, type: string, depth: number): string | undefined {
  const section = String.raw`Get(?:Required)?Section\(((?:[^();]|\(\w+\)){1,200})\)`;
  const binding = new RegExp(
    String.raw`(?:Configure|AddOptions)<${type}>[^;]{0,200}?${section}|${section}\s*\.Get<${type}>`,
    'dg',
  );
  const sections = [values.source, ...values.around.users(type)].flatMap((source) =>
    [...source.code.matchAll(binding)].map(({ indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? indices?.[2] ?? [];
      return values.in(source).of(source.trimmed({ start, end }), depth + 1)?.text;
    }),
  );
  return new Set(sections).size === 1 ? sections[0] : undefined;
}

/** What the configuration sets a field of the file's own class to. */
export function boundSetting(values: FileValues, field: string, depth: number): Filled | undefined {
  const prefix = /^[a-z]/.test(field) ? annotatedPrefix(values, depth) : undefined;
  return prefix === undefined ? undefined : values.around.configuration.get(`${prefix}.${field}`);
}

/** A property of a class that is filled from the configuration, such as `getQueues().getOrders()` or `Value.Queue`. */
export function boundProperty(values: FileValues, type: string, steps: string[], depth: number): Filled | undefined {
  const isNet = values.source.language === 'csharp';
  const path = steps
    .filter((step, index) => !(isNet && index === 0 && /^(?:Current)?Value$/.test(step)))
    .map((step) => step.replace(/^get([A-Z])/, (_, first: string) => first.toLowerCase()));
  const field = path.at(-1);
  if (!field || /^(?:String|Object|Map|List)$/.test(type)) return undefined;
  const owner = values.declaring(type);
  const prefix = isNet
    ? boundSection(values, type, depth)
    : owner && (annotatedPrefix(owner, depth) ?? pydanticPrefix(owner, type));
  if (prefix === undefined)
    return path.length === 1 && owner?.names.injection(field) ? owner.variable(field, depth + 1) : undefined;

  const { configuration } = values.around;
  const key = [prefix, ...path].join('.');
  if (configuration.find(key)) return configuration.get(key);
  // The field's own value holds where no file sets it. The other assignment is its setter's.
  const [only, second] = owner?.names.assignments(field).filter((span) => owner.source.codeOf(span) !== field) ?? [];
  return only && !second ? owner?.of(only, depth + 1) : undefined;
}
