import { type QueuescopeError, toQueuescopeError } from '../../base/errors';
import type { Body } from '../message/message';
import type { TypedValue } from '../message/typedValue';
import { shortestFloat, valueText } from '../message/valueText';
import { type Charset, decodeText } from './charset';
import type { Reading, TextFormat } from './format';
import type { FormatName } from './formatNames';
import type { Packing } from './packing';
import type { SchemaType } from './schema';
import { type BodyFields, type BodyValue, realNumber, setField, wholeNumber } from './value';

/** What the pipeline made of one body. Its text and its value are made on first use. */
export class Decoded {
  /** A map, list or value body counts as JSON. */
  format: FormatName = 'bytes';
  /** The full name of its message, record or class. */
  type: string | null = null;
  /** Whether no other format or type fits, or a hint names this one. */
  certain = true;
  /** The hint that named its type or format, in words: "the property _type". */
  hint: string | null = null;
  /** Nothing names its type, so one that the workspace lacks may be the true one. */
  inferred = false;
  /** The hint that names another type than the one that fits. */
  disputedBy: string | null = null;
  /** The full names of the types that fit, likeliest first. */
  candidates: string[] = [];
  /** Every way to read it as a binary format, likeliest first. The first is the one taken, unless it is read as text. */
  readings: readonly Reading[] = [];
  packing: Packing | null = null;
  /** Unpacked. `null` unless the body is bytes or a Java object. */
  bytes: Uint8Array | null = null;
  /** How its bytes were read as text. */
  charset: Charset | null = null;
  textFormat: TextFormat | null = null;
  /** What `problem` gives before the value is made. */
  fault: QueuescopeError | null = null;
  private madeText: string | undefined;
  private made: { value: BodyValue | undefined } | undefined;

  constructor(
    /** As it was sent. */
    readonly body: Body,
    readonly cut: boolean,
  ) {}

  get reading(): Reading | undefined {
    return this.textFormat ? undefined : this.readings[0];
  }

  /** Where the workspace declares its type. */
  get schema(): SchemaType | null {
    return this.reading?.schema ?? null;
  }

  /** `null` for a body that is not text. */
  get text(): string | null {
    if (this.body.kind === 'text') return this.body.text;
    return this.bytes && this.charset ? (this.madeText ??= decodeText(this.bytes, this.charset, this.cut)) : null;
  }

  /** Its fields. Plain text and plain bytes have none, nor has a body that is cut or malformed. */
  get value(): BodyValue | undefined {
    return (this.made ??= { value: this.makeValue() }).value;
  }

  /** Why it could not be read, or not as a hint says. Asking parses JSON and XML. The kind `limit` marks a size. */
  get problem(): QueuescopeError | null {
    if (this.textFormat) void this.value;
    return this.fault;
  }

  private makeValue(): BodyValue | undefined {
    const { body, reading } = this;
    if (body.kind === 'map') return plainValue({ type: 'map', value: body.entries });
    if (body.kind === 'list') return body.items.map(plainValue);
    if (body.kind === 'value') return plainValue(body.value);
    if (reading) return reading.value;
    try {
      return this.cut ? undefined : this.textFormat?.parse?.(this.text ?? '');
    } catch (error) {
      this.fault ??= toQueuescopeError(error);
      return undefined;
    }
  }
}

export function plainValue(typed: TypedValue): BodyValue {
  switch (typed.type) {
    case 'null':
      return null;
    case 'described':
      return plainValue(typed.value);
    case 'list':
    case 'array':
      return typed.value.map(plainValue);
    case 'map': {
      const fields: BodyFields = {};
      for (const [key, item] of typed.value) setField(fields, valueText(key), plainValue(item));
      return fields;
    }
    case 'timestamp':
      return valueText(typed);
    case 'float':
    case 'double':
      return realNumber(typed.type === 'float' ? shortestFloat(typed.value) : typed.value);
    default:
      return typeof typed.value === 'bigint' ? wholeNumber(typed.value) : typed.value;
  }
}
