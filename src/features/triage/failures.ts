/** A group as it is shown. Its texts are masked for everyone, as previews are: they are on screen unasked. */
import { clip, formatCount } from '../../base/text';
import type { Death } from '../../model/capabilities/scanning';
import type { MaskingRule } from '../../model/connection/profile';
import { brief } from '../../model/failure/failure';
import { longestLine, shortName } from '../../model/failure/trace';
import { createMasker, orMask } from '../../model/masking/masker';
import { mask } from '../../model/masking/structure';
import type { Comparison, Group } from './groups';
import type { Location } from './locations';
import type { Change } from './looks';
import type { Pile } from './pile';
import type { Sign } from './signs';
import { piecesOf, textOf, widened } from './wording';

export interface Failure {
  id: string;
  count: number;
  /** Largest first. */
  origins: { name: string; count: number }[];
  /** The property that names them, where the broker did not. */
  originProperty: string | undefined;
  /** Whether the broker recorded an origin for any of them. */
  hasOrigin: boolean;
  /** The root cause's full name. */
  exception: string | null;
  /** What its messages' texts share, with a star where they differ. `null` for a group without a cause. */
  message: string | null;
  /** The first frame that belongs to the application: its method, and the file and line if the trace has them. */
  frame: string | null;
  location: Location | null;
  /** The trace or error text of one message. */
  sample: string | null;
  how: Death['how'];
  marker: Sign | null;
  comparison: Comparison | string | null;
  timeIs: 'sent' | 'failed';
  first: number | null;
  last: number | null;
  /** How many fall in each equal part of the triage's `span`. */
  timeline: number[];
  change: Change;
}

export type Span = [from: number, to: number];

const timelineParts = 24;

/** When each message failed, if that is known of all, and else when each was sent. */
export function timesOf(pile: Pile, { messages }: Group): Pick<Failure, 'timeIs' | 'first' | 'last'> {
  const timeIs = messages.every((message) => (pile.failed[message] ?? NaN) > 0) ? 'failed' : 'sent';
  let [first, last] = [Infinity, -Infinity];
  for (const message of messages) {
    const time = pile[timeIs][message] ?? NaN;
    if (time < first) first = time;
    if (time > last) last = time;
  }
  return first > last ? { timeIs, first: null, last: null } : { timeIs, first, last };
}

export function timelineOf(times: readonly number[], { messages }: Group, span: Span | null): number[] {
  if (!span) return [];
  const [from, to] = span;
  const parts = new Array<number>(timelineParts).fill(0);
  for (const message of messages) {
    const part = Math.min(
      timelineParts - 1,
      Math.floor((((times[message] ?? NaN) - from) / (to - from || 1)) * timelineParts),
    );
    if (part >= 0) parts[part] = (parts[part] ?? 0) + 1;
  }
  return parts;
}

type Content = Pick<Failure, 'exception' | 'message' | 'frame' | 'location' | 'sample' | 'marker'>;

/** A field that its type does not declare, and what a Java class wrote by its own code, may be any field. */
const nameless = /^(?:\d+|@objects|@data)$/;

/** The keys of a path, each with where its step ends. A property's name is one key. */
function stepsOf(field: string): { key: string; end: number }[] {
  if (!field.startsWith('$')) return [{ key: field, end: field.length }];
  return [...field.matchAll(/\.([\w@$-]+)|\[("(?:[^"\\]|\\.)*")\]/g)].map((step) => ({
    key: step[1] ?? (JSON.parse(step[2] ?? '""') as string),
    end: step.index + step[0].length,
  }));
}

/** A user's pattern may know a value only by the name that stands before it in a body. */
function spellings(key: string, value: string): string[] {
  const name = key.replace(/^@/, '');
  const inJson = [':', ': ', ' : '].flatMap((colon) => [`"${name}"${colon}"${value}"`, `"${name}"${colon}${value}`]);
  return [value, `${name}=${value}`, `${name}="${value}"`, `<${name}>${value}</${name}>`, ...inJson];
}

export function contentMasker(rules: MaskingRule[]): (group: Group) => Content {
  const masker = createMasker(rules);
  const secrets = new Set(rules.flatMap((rule) => ('property' in rule ? rule.property.toLowerCase() : [])));
  // An attribute is `@name`, and an extension `[package.name]`.
  const isSecretName = (name: string) =>
    [name, name.replace(/^@|^.*\.|\]$/g, '')].some((each) => secrets.has(each.toLowerCase())) ||
    (secrets.size > 0 && nameless.test(name));
  const isSecret = (names: readonly string[]) => names.some(isSecretName);
  const masked = (text: string, cut = false) => orMask(() => masker.text(text, cut));

  const markerOf = ({ field, relation, value }: Sign): Sign => {
    const steps = stepsOf(field);
    const names = field === 'JMSType' ? ['subject', field] : steps.map(({ key }) => key);
    const isHidden =
      value &&
      relation !== 'type' &&
      (isSecret(names) || spellings(names.at(-1) ?? '', value).some((each) => masked(each) !== each));
    // The keys within a hidden object are hidden with it.
    const end = steps.slice(0, -1).find(({ key }) => isSecretName(key))?.end;
    return { field: masked(end ? `${field.slice(0, end)}.${mask}` : field), relation, value: isHidden ? mask : value };
  };

  return ({ cause, marker }) => {
    const none = { exception: null, message: null, frame: null, location: null, sample: null, marker: null };
    if (!cause) return { ...none, marker: marker ? markerOf(marker) : null };
    if (cause.isMixed) return { ...none, message: 'Too many other causes to tell apart' };
    const { exception, pattern, sample, call, location } = cause;
    if (isSecret(sample.keys)) return { ...none, message: mask };
    // A pattern may hold half a secret, which only the whole text shows to be one.
    const shown = masked(sample.message, sample.message.length > longestLine / 2);
    const common = textOf(shown === sample.message ? pattern : widened(pattern, piecesOf(shown)));
    // A rule may also know a secret by what stands around the message.
    const isHidden = sample.text.includes(sample.message) && !masked(sample.text).includes(masked(sample.message));
    const message = brief(masked(common === '*' ? shown : common)) + (common === '*' ? ', and other texts' : '');
    const place = call?.frame && `${call.frame.path.at(-1)}:${call.frame.line}`;
    const method = call?.method.split('.').slice(-2).join('.');
    return {
      exception: exception && masked(exception),
      message: isHidden ? mask : message,
      frame: method || place ? masked(method && place ? `${method} (${place})` : method || (place ?? '')) : null,
      location,
      sample: masked(sample.text, true),
      marker: null,
    };
  };
}

/** `currency = CHF`. */
export function markerText({ field, relation, value }: Sign): string {
  const name = field === '$' ? 'The body' : field;
  const shown = value === '' ? '""' : clip(value ?? 'null', 80);
  return {
    equal: `${name} = ${shown}`,
    type: `${name} is ${value}`,
    missing: `${name} is missing`,
    above: `${name} > ${shown}`,
    below: `${name} < ${shown}`,
    longer: `${name} is longer than ${shown} characters`,
    present: `${name} is set`,
  }[relation];
}

const deaths = { expired: 'Expired', 'redelivery limit': 'Redelivered too often' };

export const deathText = ({ how }: Failure): string => (how ? deaths[how] : 'No reason recorded');

/** The few words that tell it from the others. */
export function titleOf(failure: Failure): string {
  const { exception, message, marker } = failure;
  return exception
    ? shortName(exception)
    : message || (marker ? markerText(marker) : message === '' ? 'An error with no text' : deathText(failure));
}

/** The counts that a marker rests on, or why there is none. */
export function evidenceOf({ count, marker, comparison, origins }: Failure): string | null {
  if (comparison === null || typeof comparison === 'string') return comparison;
  const { withMarker, source, peers, among, unread } = comparison;
  const origin = origins[0]?.name;
  const where = source === 'tail' ? `that a tail saw arrive in ${origin}` : `waiting on ${origin}`;
  const share = among !== null && among > comparison.count ? ` that were read of the ${formatCount(among)}` : '';
  const healthy = `${formatCount(comparison.count)}${share} ${where}`;
  if (!marker) {
    const left = unread > 0 ? ` That leaves out ${formatCount(unread)} that could not be read in full.` : '';
    return `Nothing clearly sets ${count < peers ? 'these' : 'them'} apart from the ${healthy}.${left}`;
  }
  const own =
    count === peers
      ? `all ${formatCount(count)}`
      : `${formatCount(count)} of the ${formatCount(peers)} without a trace`;
  return `True of ${own}, and of ${withMarker === 0 ? 'none' : formatCount(withMarker)} of the ${healthy}.`;
}

/** One line. */
export function summaryOf(failure: Failure): string {
  const { exception, message, marker } = failure;
  if (message !== null) return exception && message ? `${titleOf(failure)}: ${message}` : titleOf(failure);
  return marker ? `${deathText(failure)}: ${markerText(marker)}` : deathText(failure);
}
