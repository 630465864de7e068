/** Makes a message of one element of an Artemis export, which shows it as the broker stores it for Core. */
import { concatBytes, fromBase64, fromHex } from '../../base/bytes';
import { invalid, toQueuescopeError } from '../../base/errors';
import { clip, formatCount } from '../../base/text';
import { located } from '../../model/message/jsonSource';
import type { Field, OutgoingMessage } from '../../model/message/message';
import { fitsInteger, type IntegerType, type TypedValue } from '../../model/message/typedValue';
import { valueText } from '../../model/message/valueText';
import { compressedFlag, fromRecord, largeSize } from './message';
import { coreTypes } from './record';
import { CoreWriter } from './values';
import { numberNamed, valueNamed } from '../jms';
import type { ExportedMessage } from './xmlExport';

type Reader = (text: string) => TypedValue | null;

const whole =
  (type: IntegerType): Reader =>
  (text) =>
    /^-?\d{1,20}$/.test(text) && fitsInteger(type, BigInt(text)) ? { type, value: BigInt(text) } : null;
const fraction =
  (type: 'float' | 'double'): Reader =>
  (text) =>
    /^(NaN|-?(Infinity|\d+(\.\d+)?(E-?\d+)?))$/.test(text)
      ? { type, value: type === 'float' ? Math.fround(Number(text)) : Number(text) }
      : null;
const string: Reader = (value) => ({ type: 'string', value });

const propertyTypes = new Map<string | undefined, Reader>([
  ['boolean', (text) => (/^(true|false)$/.test(text) ? { type: 'boolean', value: text === 'true' } : null)],
  ['byte', whole('byte')],
  ['short', whole('short')],
  ['integer', whole('int')],
  ['long', whole('long')],
  ['float', fraction('float')],
  ['double', fraction('double')],
  ['string', string],
  ['simple-string', string],
  ['bytes', (text) => ({ type: 'binary', value: base64(text) })],
  // The tools name no type for a character.
  [undefined, (value) => (value.length === 1 ? { type: 'char', value } : null)],
]);
const messageTypes = new Map<string | undefined, number>([...Object.entries(coreTypes), ['default', 0]]);

/** Like our own export, it leaves out the time of expiry, which belongs to one stay in a queue. */
export function fromExport(element: ExportedMessage): OutgoingMessage {
  try {
    const { attributes } = element;
    const type = messageTypes.get(attributes.type);
    if (type === undefined) throw invalid('the "type" of the message is missing or unknown.');
    const count = (name: string, type: IntegerType) => {
      const value = whole(type)(attributes[name] ?? '');
      if (!value) throw invalid(`the "${name}" of the message is missing, or is not a whole number.`);
      return BigInt(valueText(value));
    };
    const properties = element.properties.map(fieldOf);
    const userId = fromHex(attributes['user-id']?.replaceAll('-', '') ?? '');
    const message = fromRecord({
      ...{ id: 0n, address: null, type, properties, expiration: 0n, deliveryCount: 0 },
      userId: userId?.length === 16 ? userId : null,
      // The XML does not say, and the tools' own import makes every message durable.
      durable: true,
      timestamp: count('timestamp', 'long'),
      priority: Number(count('priority', 'ubyte')),
      body: storedBody(element, properties),
    });
    const [address = null, queue = null] = ['_AMQ_ORIG_ADDRESS', '_AMQ_ORIG_QUEUE'].map((name) => {
      const value = valueNamed(properties, name);
      return value?.type === 'string' ? value.value : null;
    });
    return {
      ...message,
      deliveryCount: null,
      origin: (address ?? queue) === null ? null : { address, queue },
      properties: message.properties.filter(({ name }) => name !== largeSize && name !== compressedFlag),
    };
  } catch (cause) {
    const { message, kind } = toQueuescopeError(cause);
    throw located(element.place, message, kind === 'limit' ? kind : undefined);
  }
}

function fieldOf({ name, value: text, type }: ExportedMessage['properties'][number]): Field {
  if (name === undefined || text === undefined) throw invalid('a property has no name or no value.');
  const value = text === '_AMQ_NULL' ? ({ type: 'null' } as const) : propertyTypes.get(type)?.(text);
  if (value) return { name, value };
  throw invalid(`the property ${clip(name, 80)} has an unknown type, or a value that does not fit its type.`);
}

function storedBody({ tool, attributes, body, isLarge }: ExportedMessage, properties: Field[]): Uint8Array {
  if (tool === 'consumer' && attributes.type === 'text' && !isLarge)
    return new CoreWriter().optionalSimpleString(body).done();
  const bytes = concatBytes((body ?? '').split(/\]\]>\s*<!\[CDATA\[/).map(base64));
  const size = numberNamed(properties, largeSize);
  const flag = valueNamed(properties, compressedFlag);
  if (!isLarge || size === undefined || size === bytes.length || (flag?.type === 'boolean' && flag.value)) return bytes;
  // The consumer of 2.40 writes its buffer from the start, where four bytes say how long the body is.
  if (tool === 'consumer' && bytes.length === size + 4) return bytes.subarray(4);
  const share = `${formatCount(bytes.length)} of the ${formatCount(size)} bytes`;
  const advice =
    tool === 'consumer' ? ' "artemis consumer" fails at most large messages, and "artemis data exp" does not.' : '';
  throw invalid(`the file has only ${share} of this body.${advice} Remove this message to send the others.`);
}

function base64(text: string): Uint8Array {
  const bytes = fromBase64(text);
  if (bytes) return bytes;
  throw invalid('a body or a property is not valid base64.');
}
