import { createHash } from 'node:crypto';
import type { Decoded } from '../../model/body/decoded';
import { toHex } from '../../base/bytes';
import type { Field, Message } from '../../model/message/message';
import { toFileValue } from '../../model/message/messageFile';
import type { TypedValue } from '../../model/message/typedValue';
import { timestampText, typeText, valueText } from '../../model/message/valueText';
import { plural, revealControls } from '../../base/text';
import { compact } from '../../base/compact';
import { basisOf, formatWords } from './describing';
import { bodyBytes, renderBody } from './rendering';

/**
 * A message as lines for a diff: one field a line, in a fixed order, with types. The body's hash shows a difference
 * that formatting or a charset would hide.
 */
export function comparisonText(message: Message, decoded: Decoded, cautions: string[] = []): string {
  const { text, notice } = renderBody(decoded);
  const bytes = bodyBytes(message.body);
  const type = decoded.type && compact<string>(decoded.type, basisOf(decoded)).join(', ');
  const facts = compact<string>(`format: ${formatWords(decoded)}`, type && `type: ${type}`);
  if (['text', 'bytes', 'object'].includes(message.body.kind)) {
    facts.push(`size: ${plural(bytes.length, 'byte')}`, `SHA-256: ${createHash('sha256').update(bytes).digest('hex')}`);
  }
  const sections = [
    section('Headers', headerLines(message)),
    section('Properties', fieldLines(message.properties)),
    section('Annotations', fieldLines(message.annotations)),
    section('Body', compact(...facts, ...cautions, notice)),
  ];
  return `${[...sections, text].join('\n\n')}\n`;
}

function section(title: string, lines: string[]): string {
  return [title, ...lines.map((line) => `  ${revealControls(line)}`)].join('\n');
}

function headerLines(message: Message): string[] {
  const id = (name: 'messageId' | 'correlationId') => message[name] && typedLine(name, message[name]);
  const line = (name: string, value: string | number | boolean | null = null) => value !== null && `${name}: ${value}`;
  const time = (value: number | null) => (value ? timestampText(value) : null);
  const { address, groupId, groupSequence, subject, replyTo, replyToGroupId, contentType, contentEncoding } = message;
  const texts = { address, groupId, groupSequence, subject, replyTo, replyToGroupId, contentType, contentEncoding };
  return compact(
    id('messageId'),
    id('correlationId'),
    ...Object.entries(texts).map(([name, value]) => line(name, value)),
    line('priority', message.priority),
    line('durable', message.durable),
    line('userId', message.userId && toHex(message.userId)),
    line('timestamp', time(message.timestamp)),
    line('expiration', time(message.expiration)),
    line('timeToLive', message.timeToLive),
    line('deliveryCount', message.deliveryCount),
  );
}

function fieldLines(fields: Field[]): string[] {
  return fields
    .toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
    .map(({ name, value, cut }) => typedLine(name, value) + (cut ? ' … (cut)' : ''));
}

function typedLine(name: string, value: TypedValue): string {
  const quoted = ['string', 'list', 'array', 'map', 'described'].includes(value.type);
  return `${name} (${typeText(value)}): ${quoted ? JSON.stringify(toFileValue(value)) : valueText(value)}`;
}
