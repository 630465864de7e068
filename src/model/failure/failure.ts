/** Finds why a message failed, wherever its consumer or its broker recorded that. */
import { tryTo } from '../../base/errors';
import { clip } from '../../base/text';
import { type BodyValue, isFields } from '../body/value';
import type { Field, MessageRow } from '../message/message';
import { mayHoldFrames, readTrace, type Thrown, thrownIn, type Trace } from './trace';

/** A text of a message, under the name of its property, or the keys that lead to it in the body. */
export interface NamedText {
  keys: readonly string[];
  text: string;
  cut?: boolean;
}

/** `source` holds the trace or the error text. */
export interface Cause extends Thrown, Trace {
  source: NamedText;
  /** The names of all that it was read from. */
  keys: readonly string[];
}

/** What a list or a banner says of one message. */
export interface Failure {
  /** One line: "GatewayException: Could not authorise". */
  summary: string;
  /** The innermost cause, where that is another. */
  cause: string | null;
  /** All that the property holds. */
  text: string;
}

const scanned = 65_536;
const longestSummary = 300;

/** What a field of this name holds. A `vague` name, such as `reason`, may as well belong to the business. */
type Role = 'text' | 'type' | 'code' | 'vague' | null;

/** "x-exception-message" and "ExceptionMessage" give the same words. */
export function wordsOf(name: string): string {
  const spaced = name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, ' ');
  return spaced
    .toLowerCase()
    .replace(/[^a-z\d]+/g, ' ')
    .trim();
}

const telling =
  /\b(?:exceptions?|errors?|err|failure|fault|stack|stacktrace|traceback|dlq|dead letter|reject|rejection)\b/;
/** By the key of the object that holds a field, which is `undefined` at the top, and then by the field's own. */
const roles = new Map<string | undefined, Map<string, Role>>();
let knownRoles = 0;

function roleOf(keys: readonly string[]): Role {
  const [outer, own = ''] = [keys[keys.length - 2], keys[keys.length - 1]];
  const known = roles.get(outer)?.get(own);
  if (known !== undefined) return known;
  const name = outer === undefined ? own : `${outer} ${own}`;
  const words = wordsOf(name.slice(0, 200));
  const last = words.slice(words.lastIndexOf(' ') + 1);
  let role: Role = null;
  if (!telling.test(words) || /\b(?:on|max|ignore|has|is) /.test(words))
    role = keys.length === 1 && /^(?:reason|cause)$/.test(last) ? 'vague' : null;
  else if (/^(?:type|class|name|fqcn)$/.test(last))
    role = /(?:exception|error|fault|cause) (?:class )?\w+$/.test(words) ? 'type' : null;
  else if (last === 'code') role = 'code';
  else if (
    /^(?:message|msg|text|string|reason|cause|caught|details?|description|trace|info|letter)$/.test(last) ||
    (last !== 'stack' && telling.test(last))
  )
    role = 'text';
  if (++knownRoles % 5000 === 0) roles.clear();
  if (name.length <= 200) roles.set(outer, (roles.get(outer) ?? new Map<string, Role>()).set(own, role));
  return role;
}

export const isErrorCode = ({ keys }: NamedText): boolean => roleOf(keys) === 'code';

/** Those of a body's texts that may tell of a failure. */
export function textsInBody(body: BodyValue, start: readonly string[] = []): NamedText[] {
  const texts: NamedText[] = [];
  const keys = [...start];
  let room = 2000;
  const visit = (value: BodyValue | undefined): void => {
    if (room-- <= 0) return;
    if (typeof value === 'string') {
      const role = roleOf(keys);
      if ((role && role !== 'vague') || mayHoldFrames(value))
        texts.push({ keys: [...keys], text: value.slice(0, scanned) });
    } else if (Array.isArray(value)) {
      // Some loggers write a trace as a list of its lines.
      const isLines = value.length > 1 && value.every((item) => typeof item === 'string') && value.some(mayHoldFrames);
      if (isLines) visit(value.map((line) => line.replace(/^at /, '\tat ').trimEnd()).join('\n'));
      else value.forEach(visit);
    } else if (isFields(value)) {
      for (const key in value) {
        keys.push(key);
        visit(value[key]);
        keys.pop();
      }
    }
  };
  visit(body);
  return texts;
}

/** Those of the properties that may tell of a failure. One that holds JSON counts by its fields. */
export function textsInProperties(properties: readonly Field[]): NamedText[] {
  const texts: NamedText[] = [];
  for (const { name, value, cut } of properties) {
    if (value.type !== 'string') continue;
    const [keys, text] = [[name], value.value.slice(0, scanned)];
    if (!roleOf(keys) && !mayHoldFrames(text)) continue;
    const fields = text.startsWith('{"') ? textsInBody(tryTo(() => JSON.parse(text) as BodyValue) ?? null, keys) : [];
    if (fields.length > 0) texts.push(...fields);
    else texts.push({ keys, text, cut });
  }
  return texts;
}

/** Without the wrapper and the policy dump that a broker may add. */
export function withoutPolicy(record: string): string {
  return record
    .trim()
    .replace(/^java\.lang\.Throwable: /, '')
    .replace(/:\s*RedeliveryPolicy \{.*?(\}|$)/, '')
    .replace(/, cause: ?null$|(?<=^Message Expired)\. Expiration:\d+$/, '');
}

const saysNothing = /^\s*(?:|0|-|none|null|false|true|ok|n\/a|success)\s*$/i;

/**
 * A trace comes first, then what the broker `recorded` of the consumer's exception, then a text with a telling name.
 * Frameworks such as MassTransit put the type and the message beside the frames.
 */
export function causeAmong(
  texts: readonly NamedText[],
  { recorded, takesVague }: { recorded?: NamedText; takesVague: boolean },
): Cause | null {
  const named = (role: Role, but?: NamedText) =>
    texts.find((each) => each !== but && roleOf(each.keys) === role && !saysNothing.test(each.text));
  const read = (source: NamedText, trace = readTrace(source.text)): Cause => {
    const { exception, message } = thrownIn(trace.rootLine, trace.stretches.length > 0);
    const cause = {
      headline: trace.headline,
      rootLine: trace.rootLine,
      stretches: trace.stretches,
      exception,
      message,
      source,
      keys: source.keys,
    };
    if (exception !== null || source === recorded) return cause;
    const [type, text] = [named('type'), message === '' ? named('text', source) : undefined];
    if (text) Object.assign(cause, thrownIn(readTrace(text.text).rootLine));
    if (type && /^[\w$.+`]{1,200}$/.test(type.text)) cause.exception ??= type.text;
    if (source === type && cause.exception) cause.message = '';
    cause.keys = [source, type, text].flatMap((each) => each?.keys ?? []);
    cause.headline = cause.rootLine = [cause.exception, cause.message].filter(Boolean).join(': ');
    return cause;
  };
  for (const source of texts) {
    const trace = mayHoldFrames(source.text) ? readTrace(source.text) : undefined;
    if (trace?.stretches.length) return read(source, trace);
  }
  const source =
    recorded ?? named('text') ?? named('type') ?? named('code') ?? (takesVague ? named('vague') : undefined);
  return source ? read(source) : null;
}

/** Without the packages of its exceptions. */
export function brief(line: string): string {
  return clip(
    line.replace(/\b(?:[A-Za-z]\w*\.)+(?=[A-Z][\w$]*(?:Exception|Error)\b|Exception\b)/g, ''),
    longestSummary,
  );
}

/** From a row's properties. One with a vague name counts on a message that has come from another queue. */
export function failureOf({ properties, failureProperty, origin }: MessageRow): Failure | null {
  const { value, cut } = properties.find(({ name }) => name === failureProperty) ?? {};
  const record = value?.type === 'string' ? withoutPolicy(value.value.slice(0, scanned)) : '';
  const recorded = record ? { keys: [], text: record, cut } : undefined;
  const found = causeAmong(textsInProperties(properties), { recorded, takesVague: Boolean(origin) });
  if (!found) return null;
  const { headline, rootLine, source } = found;
  const text = source.text.trim();
  const summary = brief(headline || (text.split('\n', 1)[0] ?? '').slice(0, 1000));
  const isCut = source.cut && !text.includes('\n');
  return { summary: isCut ? `${summary}…` : summary, cause: rootLine === headline ? null : brief(rootLine), text };
}
