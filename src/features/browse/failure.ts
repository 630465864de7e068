import { clip } from '../../base/text';
import type { Field, MessageRow } from '../../model/message/message';
import { framesIn } from './stackTrace';

/** Why a message failed, as its broker or its consumer recorded it in a property. */
export interface Failure {
  /** One line: "GatewayException: Could not authorise". */
  summary: string;
  /** The innermost cause, where that is another. */
  cause: string | null;
  /** All that the property holds. */
  text: string;
}

const scanned = 65_536;
const longestLine = 300;
const tellingName = /exception|error|failure|cause|reason|stack/i;

/** Python prints the exception last, below the innermost frame. */
export const endsWithError = (trace: string): boolean => trace.startsWith('Traceback (most recent call last)');

/** Without the package of its exception, and without the wrapper and policy dump that a broker may add. */
function brief(line: string): string {
  const unwrapped = line
    .trim()
    .replace(/^java\.lang\.Throwable: /, '')
    .replace(/:\s*RedeliveryPolicy \{.*?(\}|$)/, '')
    .replace(/, cause: ?null$|(?<=^Message Expired)\. Expiration:\d+$/, '');
  return clip(unwrapped.replace(/\b(?:[a-z]\w*\.)+(?=[A-Z][\w$]*(?:Exception|Error)\b)/g, ''), longestLine);
}

/**
 * The broker's own record comes first, then a stack trace. A property that only has a telling name counts on a message
 * that has come from another queue.
 */
export function failureOf({ properties, failureProperty, origin }: MessageRow): Failure | null {
  const textOf = ({ value }: Field) => (value.type === 'string' ? value.value.slice(0, scanned).trim() : '');
  const texts = properties.filter(textOf);
  const field =
    texts.find(({ name }) => name === failureProperty) ??
    texts.find((each) => framesIn(textOf(each)).length > 0) ??
    texts.find(({ name }) => origin && tellingName.test(name));
  if (!field) return null;
  const text = textOf(field);
  const lines = text.split('\n').map((line) => line.slice(0, longestLine * 10));
  const cause = lines.findLast((line) => line.startsWith('Caused by: '))?.slice('Caused by: '.length);
  const summary = brief(lines.at(endsWithError(text) && !field.cut ? -1 : 0) ?? '');
  const isCut = field.cut && lines.length === 1;
  return { summary: isCut ? `${summary}…` : summary, cause: cause ? brief(cause) : null, text };
}
