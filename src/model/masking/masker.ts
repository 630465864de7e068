import { toLatin1 } from '../../base/bytes';
import { charsetOf, decodeText, looksLikeText } from '../body/charset';
import { encodeUtf8 } from '../../base/utf8';
import type { MaskingRule } from '../connection/profile';
import { isKind } from '../../base/errors';
import type { Body, Envelope, Field, Message, MessageRow } from '../message/message';
import type { TypedValue } from '../message/typedValue';
import { valueText } from '../message/valueText';
import { maskComparisons } from './filterMask';
import { hiddenBody } from './hiddenBody';
import { mask } from './structure';
import { textMask } from './textMask';
import { UserPattern } from './userPattern';

/** Each of these throws a `limit` error that names the rule, where one of the user's patterns is too slow. */
export interface Masker {
  row(row: MessageRow): MessageRow;
  /** Gives the same object where there is nothing to hide, and otherwise one that is `incomplete: 'masked'`. */
  message(message: Message): Message;
  /** `cut` says that the text is only a start, so that half a secret at its end is hidden too. */
  text(text: string, cut?: boolean): string;
  /** A filter or selector. */
  filter(filter: string): string;
  /** An id as `idText` writes it, and perhaps shortened. */
  messageId(text: string): string;
  /** Gives the id, or the mask if it must be hidden: a broker may know a message by the id that its producer chose. */
  brokerId(id: string): string;
}

/** For callers that must not fail: if a pattern is too slow, the whole text is masked. */
export function orMask(masked: () => string): string {
  try {
    return masked();
  } catch (error) {
    if (isKind(error, 'limit')) return mask;
    throw error;
  }
}

const hidden: TypedValue = { type: 'string', value: mask };

/** The names under which a rule can hide a header, besides the header's own. */
const jmsNames: Record<string, string> = {
  messageId: 'JMSMessageID',
  correlationId: 'JMSCorrelationID',
  groupId: 'JMSXGroupID',
  subject: 'JMSType',
  replyTo: 'JMSReplyTo',
  userId: 'JMSXUserID',
};

/** A group's id is hidden wherever messages are masked. */
const groupNames = /^(JMSXGroupID|AMQGroupID|_AMQ_GROUP_ID)$/;

export function createMasker(rules: MaskingRule[]): Masker {
  const names = new Set(rules.flatMap((rule) => ('property' in rule ? [rule.property.toLowerCase()] : [])));
  const patterns = rules.flatMap((rule) => ('pattern' in rule ? [UserPattern.of(rule.pattern)] : []));
  const isSecret = (name: string) => names.has(name.toLowerCase());
  const maskText = textMask(patterns, names.size ? isSecret : null);
  const text = (text: string, cut = false) => maskText(text, cut);
  const isSecretInFilter = (name: string) =>
    groupNames.test(name) || isSecret(name) || isSecret(jmsNames[name] ?? name);
  const hidesIds = isSecret('messageId') || isSecret('JMSMessageID');
  const messageId = (id: string) => {
    if (hidesIds) return mask;
    const hex = /(?:^|[:x])((?:[\da-f]{2}){4,})(?: #|…?$)/i.exec(id)?.[1];
    const spelt = hex?.replace(/../g, (byte) => String.fromCharCode(parseInt(byte, 16))).replaceAll('\0', '');
    return spelt && text(spelt) !== spelt ? mask : text(id, id.endsWith('…'));
  };
  const brokerId = (id: string) => (/^\d*$/.test(id) || messageId(id) === id ? id : mask);
  return {
    text,
    messageId,
    brokerId,
    filter: (filter) => text(maskComparisons(filter, isSecretInFilter)),
    row(row) {
      const pass = new MaskingPass(text, isSecret);
      const preview = row.preview && {
        ...row.preview,
        body: pass.body(row.preview.body, row.preview.cut, row.contentType),
      };
      const origin = row.origin?.brokerId ? { ...row.origin, brokerId: brokerId(row.origin.brokerId) } : row.origin;
      return { ...pass.envelope(row), preview, origin, brokerId: row.brokerId && brokerId(row.brokerId) };
    },
    message(message) {
      const pass = new MaskingPass(text, isSecret);
      const { userId, replyToGroupId, bodyParts, ...rest } = pass.envelope(message);
      const masked: Message = {
        ...rest,
        contentEncoding: pass.header('contentEncoding', message.contentEncoding),
        body: pass.body(message.body, message.incomplete === 'cut', message.contentType),
        incomplete: 'masked',
      };
      if (userId) masked.userId = pass.userId(userId);
      if (replyToGroupId !== undefined) masked.replyToGroupId = pass.header('replyToGroupId', replyToGroupId) ?? mask;
      return pass.changed ? masked : message;
    },
  };
}

/** One walk over one message, which remembers whether it hid anything. */
class MaskingPass {
  changed = false;

  constructor(
    private readonly maskText: Masker['text'],
    private readonly isSecret: (name: string) => boolean,
  ) {}

  envelope<T extends Envelope>(envelope: T): T {
    return {
      ...envelope,
      address: envelope.address && this.text(envelope.address),
      messageId: this.id('messageId', envelope.messageId),
      correlationId: this.id('correlationId', envelope.correlationId),
      groupId: this.header('groupId', envelope.groupId),
      subject: this.header('subject', envelope.subject),
      replyTo: this.header('replyTo', envelope.replyTo),
      contentType: this.header('contentType', envelope.contentType),
      properties: envelope.properties.map((field) => this.field(field)),
      annotations: envelope.annotations.map((field) => this.field(field)),
    };
  }

  header(name: string, text: string | null): string | null {
    if (text === null) return null;
    return this.isSecretHeader(name) ? this.hide(mask) : this.text(text);
  }

  userId(bytes: Uint8Array): Uint8Array {
    return (this.isSecretHeader('userId') ? null : this.bytes(bytes, false, null)) ?? this.hide(encodeUtf8(mask));
  }

  body(body: Body, cut: boolean, contentType: string | null): Body {
    switch (body.kind) {
      case 'none':
        return body;
      case 'text':
        return { kind: 'text', text: this.text(body.text, cut) };
      case 'bytes':
      case 'object': {
        const bytes = body.kind === 'bytes' ? this.bytes(body.bytes, cut, contentType) : null;
        return bytes ? { kind: 'bytes', bytes } : this.hide(hiddenBody(body));
      }
      case 'map':
        return { kind: 'map', entries: this.entries(body.entries, cut) };
      case 'list':
        return { kind: 'list', items: this.items(body.items, cut) };
      case 'value':
        return { kind: 'value', value: this.value(body.value, cut) };
    }
  }

  private id(name: string, id: TypedValue | null): TypedValue | null {
    if (id === null) return null;
    if (this.isSecretHeader(name)) return this.hide(hidden);
    if (id.type !== 'binary') return this.value(id, false);
    // Binary ids are mostly random bytes, and a row needs its id, so they stay unless they spell a secret.
    const readings = [valueText(id), toLatin1(id.value).replaceAll('\0', '')];
    return readings.every((text) => this.maskText(text) === text) ? id : this.hide(hidden);
  }

  private field(field: Field): Field {
    const value = this.isSecret(field.name) ? this.hide(hidden) : this.value(field.value, field.cut ?? false);
    return { ...field, name: this.text(field.name), value };
  }

  private value(value: TypedValue, cut: boolean): TypedValue {
    switch (value.type) {
      case 'null':
      case 'boolean':
        return value;
      case 'string':
      case 'symbol':
        return { type: value.type, value: this.text(value.value, cut) };
      case 'binary': {
        const bytes = this.bytes(value.value, cut, null);
        return bytes ? { type: 'binary', value: bytes } : this.hide(hidden);
      }
      case 'decimal64':
      case 'decimal128':
        return this.hide(hidden);
      case 'list':
        return { type: 'list', value: this.items(value.value, cut) };
      case 'array': {
        const items = this.items(value.value, cut);
        return items.every(({ type }) => type === value.of)
          ? { ...value, value: items }
          : { type: 'list', value: items };
      }
      case 'map':
        return { type: 'map', value: this.entries(value.value, cut) };
      case 'described':
        return {
          type: 'described',
          descriptor: this.value(value.descriptor, false),
          value: this.value(value.value, cut),
        };
      default: {
        const text = valueText(value);
        return this.maskText(text) === text ? value : this.hide(hidden);
      }
    }
  }

  private items(items: TypedValue[], cut: boolean): TypedValue[] {
    return items.map((item, at) => this.value(item, cut && at === items.length - 1));
  }

  private entries(entries: [TypedValue, TypedValue][], cut: boolean): [TypedValue, TypedValue][] {
    return entries.map(([key, value], at) => [
      this.value(key, false),
      this.isSecret(valueText(key)) ? this.hide(hidden) : this.value(value, cut && at === entries.length - 1),
    ]);
  }

  /** Masked text comes back as UTF-8. Gives `null` for bytes that are not text from end to end. */
  private bytes(bytes: Uint8Array, cut: boolean, contentType: string | null): Uint8Array | null {
    const charset = charsetOf(bytes, contentType, cut);
    if (!charset) return null;
    const text = decodeText(bytes, charset, cut);
    if (!looksLikeText(text) || text.includes('\ufffd')) return null;
    const masked = this.text(text, cut);
    // A BOM outranks the charset that the content type may still name.
    if (masked !== text) return encodeUtf8(charset === 'utf-8' ? masked : `\ufeff${masked}`);
    // The charset is only the producer's claim, and the viewer can choose another.
    const others = charset === 'utf-8' ? [] : [toLatin1(bytes).replaceAll('\0', ''), decodeText(bytes, 'utf-8', cut)];
    return others.every((other) => this.maskText(other, cut) === other) ? bytes : null;
  }

  private text(text: string, cut = false): string {
    const masked = this.maskText(text, cut);
    return masked === text ? text : this.hide(masked);
  }

  private isSecretHeader(name: string): boolean {
    return this.isSecret(name) || this.isSecret(jmsNames[name] ?? name);
  }

  private hide<T>(replacement: T): T {
    this.changed = true;
    return replacement;
  }
}
