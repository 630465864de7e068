import type { Envelope, Field } from '../message/message';
import type { TypedValue } from '../message/typedValue';
import { headers, type HeaderKey } from './headers';
import { Undecidable, type Value } from './values';

/** What a selector is tested on. */
export interface Candidate extends Envelope {
  /** Headers that get their value only when the message is sent. */
  undecided?: readonly HeaderKey[];
  incomplete?: 'cut' | 'masked';
  /** The broker says only that the message exists, so an empty envelope does not mean that fields are unset. */
  unlisted?: boolean;
}

/** The broker answers for these from places that an envelope does not have. */
const brokerProperties = ['JMSXGroupSeq', 'JMSXUserID', '__AMQ_CID', '_AMQ_Hops'];

/** What a name in a stored filter reads, or `null` where the message has no such thing. */
export function valueNamed(name: string, message: Candidate): Value | null {
  if (message.unlisted) throw new Undecidable('the broker does not show their headers or properties');
  const header = headers.find((each) => each.native === name || (each.key === 'groupId' && each.name === name));
  if (header && message.undecided?.includes(header.key)) {
    throw new Undecidable(`${header.name} is set only when the message is sent`);
  }
  if (header) return headerValue(header.key, message);
  const field = fieldNamed(name, message);
  if (!field && brokerProperties.includes(name)) throw new Undecidable(`only the broker knows ${name}`);
  if (!field) return null;
  if (field.cut) return { type: 'hidden', why: `only the start of ${name} is known` };
  if (message.incomplete === 'masked') return { type: 'hidden', why: `${name} may be masked` };
  return fromTyped(field.value, name);
}

function fieldNamed(name: string, { properties, annotations }: Envelope): Field | undefined {
  const find = (fields: Field[], wanted: string) => fields.find((field) => field.name === wanted);
  const property = find(properties, name);
  if (name.startsWith('m.')) return find(annotations, name.slice(2)) ?? property;
  // On an AMQP message the broker's own stamps show as annotations, and are selected by their Core names.
  if (property || !/^_AMQ_(ORIG_|ACTUAL_EXPIRY$)/.test(name)) return property;
  return find(annotations, `x-opt-${name.slice('_AMQ_'.length).replaceAll('_', '-')}`);
}

const text = (value: string | null): Value | null => (value === null ? null : { type: 'string', value });

function headerValue(key: HeaderKey, message: Envelope): Value | null {
  switch (key) {
    case 'messageId':
      return messageId(message.messageId);
    case 'correlationId':
      return correlationId(message.correlationId);
    case 'priority':
      return { type: 'int', value: BigInt(message.priority ?? 4) };
    case 'timestamp':
    case 'expiration':
      return { type: 'long', value: BigInt(Math.trunc(message[key] ?? 0)) };
    case 'durable':
      return text(message.durable ? 'DURABLE' : 'NON_DURABLE');
    case 'size':
      return { type: 'hidden', why: 'only the broker knows the stored size' };
    default:
      return text(message[key]);
  }
}

function messageId(id: TypedValue | null): Value | null {
  if (!id || id.type === 'null') return null;
  if (id.type !== 'string' && id.type !== 'uuid' && id.type !== 'ulong') {
    return { type: 'hidden', why: `the message id is of type ${id.type}` };
  }
  const spelt = String(id.value);
  return text(spelt.startsWith('ID:') ? spelt : `ID:${spelt}`);
}

function correlationId(id: TypedValue | null): Value | null {
  if (!id || id.type === 'null') return null;
  if (id.type === 'uuid' || id.type === 'ulong') return text(`ID:AMQP_${id.type.toUpperCase()}:${id.value}`);
  if (id.type === 'string' && !id.value.startsWith('ID:AMQP_')) return text(id.value);
  return { type: 'hidden', why: 'the broker spells such a correlation id in its own way' };
}

function fromTyped(typed: TypedValue, name: string): Value | null {
  switch (typed.type) {
    case 'null':
      return null;
    case 'boolean':
      return typed;
    case 'string':
      return text(typed.value);
    case 'byte':
    case 'short':
    case 'int':
    case 'long':
      return { type: typed.type, value: typed.value };
    case 'ubyte':
    case 'ushort':
    case 'uint':
    case 'ulong':
      return { type: 'long', value: BigInt.asIntN(64, typed.value) };
    case 'float':
      return { type: 'float', value: Math.fround(typed.value) };
    case 'double':
      return { type: 'double', value: typed.value };
    case 'symbol':
    case 'char':
    case 'uuid':
    case 'timestamp':
    case 'binary':
      return { type: typed.type };
    default:
      return { type: 'hidden', why: `${name} is of type ${typed.type}` };
  }
}
