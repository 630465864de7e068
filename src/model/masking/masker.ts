import { toLatin1 } from '../../base/bytes';
import type { Decoded } from '../body/decoded';
import type { BodyReader, BodySource } from '../body/reader';
import { encodeUtf8 } from '../../base/utf8';
import type { MaskingRule } from '../connection/profile';
import { isKind } from '../../base/errors';
import { type Body, type Envelope, type Field, isBodyCut, type Message, type MessageRow } from '../message/message';
import type { RawField } from '../message/rawMetadata';
import type { TypedValue } from '../message/typedValue';
import { valueText } from '../message/valueText';
import type { FieldTree } from '../path/select';
import { BodyMask } from './bodyMask';
import { maskComparisons } from './filterMask';
import { mask } from './structure';
import { textMask } from './textMask';
import { UserPattern } from './userPattern';

/** Each of these throws a `limit` error that names the rule, where one of the user's patterns is too slow. */
export interface Masker {
  /** A preview of bytes becomes text, of at most `mostChars` characters. */
  row(row: MessageRow, mostChars?: number): MessageRow;
  /** Gives the same object where there is nothing to hide, and otherwise one that is `incomplete: 'masked'`. */
  message(message: Message): Message;
  /** One of a body's trees: the same object where there is nothing to hide, and `null` where none of it may show. */
  fields(decoded: Decoded, tree: FieldTree): FieldTree | null;
  /** A field of a message's raw metadata, which is hidden wherever what it stands for is. */
  raw(field: RawField): RawField;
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

/** Without a reader, a body of bytes is hidden whole. */
export function createMasker(rules: MaskingRule[], reader?: BodyReader): Masker {
  const names = new Set(rules.flatMap((rule) => ('property' in rule ? [rule.property.toLowerCase()] : [])));
  const patterns = rules.flatMap((rule) => ('pattern' in rule ? [UserPattern.of(rule.pattern)] : []));
  const isSecret = (name: string) => names.has(name.toLowerCase());
  const maskText = textMask(patterns, names.size ? isSecret : null);
  const text = (text: string, cut = false) => maskText(text, cut);
  const bodies = new BodyMask(text, names.size ? isSecret : null, patterns.length > 0, reader);
  const isSecretInFilter = (name: string) =>
    groupNames.test(name) || isSecret(name) || isSecret(jmsNames[name] ?? name);
  const hidesIds = isSecret('messageId') || isSecret('JMSMessageID');
  const spellsSecret = (id: string) => {
    const hex = /(?:^|[:x])((?:[\da-f]{2}){4,})(?: #|…?$)/i.exec(id)?.[1];
    const spelt = hex?.replace(/../g, (byte) => String.fromCharCode(parseInt(byte, 16))).replaceAll('\0', '');
    return spelt !== undefined && text(spelt) !== spelt;
  };
  const messageId = (id: string) => (hidesIds || spellsSecret(id) ? mask : text(id, id.endsWith('…')));
  const brokerId = (id: string) => (/^\d*$/.test(id) || messageId(id) === id ? id : mask);
  return {
    text,
    messageId,
    brokerId,
    filter: (filter) => text(maskComparisons(filter, isSecretInFilter)),
    fields: (decoded, tree) => bodies.fields(decoded, tree),
    raw({ knownAs = [], opaque, ...field }) {
      const { name, value } = field;
      const isHidden =
        opaque ||
        knownAs.includes('groupId') ||
        [name, ...knownAs].some(isSecretInFilter) ||
        (value.type === 'string' && spellsSecret(value.value));
      return new MaskingPass(text, isSecret, bodies).field(isHidden ? { name, value: hidden } : field);
    },
    row(row, mostChars) {
      const pass = new MaskingPass(text, isSecret, bodies);
      const preview = row.preview && pass.preview({ ...row, body: row.preview.body }, row.preview.cut, mostChars);
      const origin = row.origin?.brokerId ? { ...row.origin, brokerId: brokerId(row.origin.brokerId) } : row.origin;
      return { ...pass.envelope(row), preview, origin, brokerId: row.brokerId && brokerId(row.brokerId) };
    },
    message(message) {
      const pass = new MaskingPass(text, isSecret, bodies);
      const { userId, replyToGroupId, bodyParts, ...rest } = pass.envelope(message);
      const masked: Message = {
        ...rest,
        contentEncoding: pass.header('contentEncoding', message.contentEncoding),
        body: pass.body(message, isBodyCut(message)),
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
    private readonly bodies: BodyMask,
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

  field(field: Field): Field {
    const value = this.isSecret(field.name) ? this.hide(hidden) : this.value(field.value, field.cut ?? false);
    return { ...field, name: this.text(field.name), value };
  }

  header(name: string, text: string | null): string | null {
    if (text === null) return null;
    return this.isSecretHeader(name) ? this.hide(mask) : this.text(text);
  }

  userId(bytes: Uint8Array): Uint8Array {
    return (this.isSecretHeader('userId') ? null : this.bytes(bytes, false)) ?? this.hide(encodeUtf8(mask));
  }

  preview(source: BodySource, cut: boolean, mostChars?: number): { body: Body; cut: boolean } {
    const { body } = source;
    return 'bytes' in body ? this.bodies.preview(source, cut, mostChars) : { body: this.body(source, cut), cut };
  }

  body(source: BodySource, cut: boolean): Body {
    const { body } = source;
    switch (body.kind) {
      case 'none':
        return body;
      case 'text':
      case 'bytes':
      case 'object': {
        const masked = this.bodies.whole(source, cut);
        return masked === body ? body : this.hide(masked);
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

  private value(value: TypedValue, cut: boolean): TypedValue {
    switch (value.type) {
      case 'null':
      case 'boolean':
        return value;
      case 'string':
      case 'symbol':
        return { type: value.type, value: this.text(value.value, cut) };
      case 'binary': {
        const bytes = this.bytes(value.value, cut);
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

  private bytes(bytes: Uint8Array, cut: boolean): Uint8Array | null {
    const masked = this.bodies.bytes(bytes, cut);
    return masked === bytes ? bytes : this.hide(masked);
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
