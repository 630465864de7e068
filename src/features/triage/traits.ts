/** Reduces a message to numbers that stand for its fields and their values, so that many can be compared in little memory. */
import type { Decoded } from '../../model/body/decoded';
import { type BodyValue, isFields, numberText, pathText } from '../../model/body/value';
import { wordsOf } from '../../model/failure/failure';
import { type Envelope, isBrokersOwn } from '../../model/message/message';
import type { TypedValue } from '../../model/message/typedValue';

/** One way in which one field can be. */
export interface Trait {
  /** A property's name or a JSON path. */
  field: string;
  /** The path of the object that holds it. */
  parent: string | null;
  /** Follows "is": "a number". `null` for a value that says it all. */
  type: string | null;
  /** Absent for an id, a time, a long text, or a field with too many values. */
  value?: string | null;
  /** The value is one that even an id or an amount can share with many others: null, empty, zero or a boolean. */
  isBlank?: boolean;
  isIdOrTime?: boolean;
  hasTooManyValues?: boolean;
  isNotAscii?: boolean;
  /** Each use of it has an entry in `measures`. */
  measure?: 'number' | 'length';
}

/** The traits of some messages, one after another. A message that could not be read in full has none. */
export interface TraitBatch {
  /** Numbered on from those of earlier batches. */
  added: Trait[];
  numbers: number[];
  measures: number[];
  /** Two for each message: how many of `numbers`, and of `measures`, are its own. */
  lengths: number[];
}

interface Place {
  field: string;
  parent: string | null;
  isIdOrTime: boolean;
  children: Map<string, Place | null>;
  byValue: Map<unknown, number>;
  byForm: Map<string, number>;
}

export const objectType = 'an object';
/** A text is measured from this length on. */
export const longText = 32;
const longestValue = 80;
const most = { places: 5000, valuesOfField: 2000, values: 50_000, ofMessage: 2000 };

const idOrTimeName =
  /(?:\b(?:ids?|uuid|guid|key|ref|reference|number|no|nr|num|seq|sequence|serial|offset|index|counter|batch|run|token|nonce|hash|checksum|signature|traceparent|tracestate|b3|baggage|time|timestamp|ts|date|datetime|day|hour|minute|week|month|year|epoch|millis|at|on|since|until|created|updated|modified|sent|expires|expiry|expiration|deadline)|(?:trace|span|order|request|message|correlation|session|customer|user|batch)id)(?: utc| ms| \d+)?$/;
const idOrTimeValue =
  /\d{6}|[\da-f]{8}-[\da-f]{4}|\b(?=[a-f]*\d)[\da-f]{12}|\d{4}[-/]\d\d|\d\d?[./]\d\d?[./]\d{4}|\d:\d\d|^ID:/i;
const month =
  '(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)';
/** Days, weeks, months and quarters as people write them. */
const calendarValue = new RegExp(
  [
    `\\d(?:st|nd|rd|th)?[ ./-]?${month}(?![a-z])|(?<![a-z])${month}[ ./,-]{0,2}\\d`,
    '^(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:jan|febr)uary|march|april|june|july|august|(?:septem|octo|novem|decem)ber)$',
    '\\b(?:19|20)\\d\\d(?:[ _-]?[wq]\\d|[._]\\d\\d\\b)|\\b(?:q[1-4]|c?w\\d\\d?|\\d\\d?)[ /-](?:19|20)\\d\\d\\b',
    '^\\d\\d?([/-])\\d\\d?\\1\\d\\d$|^\\d\\d\\.\\d\\d\\.\\d\\d$',
  ].join('|'),
  'i',
);
/** Such as 20260312. */
const isDateNumber = (number: number) =>
  number >= 19_700_101 && /^(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])$/.test(String(number));
/** What brokers and frameworks stamp on a message as it fails or travels, which healthy ones therefore lack. */
const stampName =
  /^(?:camel|mt|nservicebus|amq|x opt|scheduled job)\b|\b(?:orig|original|dlq|dead|death|fail\w*|errors?|exception|fault|redeliver\w*|retry|retries|attempts?|delivery count|breadcrumb)\b/;
/** From here on, a whole number is taken for an id or a time. */
const leastEpoch = 1e9;
const xmlNumber = /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;
const notAscii = /[\u0080-\uffff]/;

const emptyBatch = (): TraitBatch => ({ added: [], numbers: [], measures: [], lengths: [] });

function plain(typed: TypedValue): BodyValue {
  if (typed.type === 'null') return null;
  const { value } = typed;
  if (typeof value === 'bigint') return Number(value);
  return typeof value === 'object' ? new Uint8Array() : value;
}

export class TraitReader {
  private batch = emptyBatch();
  private count = 0;
  private places = 0;
  private values = 0;
  private readonly properties = this.place('', null, false);
  private readonly body = this.place('$', null, false);
  /** What is left for the current message. Below zero, it has too many fields. */
  private room = 0;
  private isXml = false;

  take(): TraitBatch {
    const { batch } = this;
    this.batch = emptyBatch();
    return batch;
  }

  /** For a message that is not to be compared. */
  skip(): void {
    this.batch.lengths.push(0, 0);
  }

  read({ properties, subject, contentType }: Envelope, decoded: Decoded): void {
    const { numbers, measures, lengths } = this.batch;
    const [numbersBefore, measuresBefore] = [numbers.length, measures.length];
    this.room = decoded.cut || properties.some(({ cut }) => cut) ? -1 : most.ofMessage;
    this.isXml = false;
    // Every message has this one, so that one with no field at all still counts as read.
    this.form(this.properties, 'message', null);
    for (const { name, value } of properties) this.visit(this.property(name), plain(value));
    if (subject !== null) this.visit(this.property('JMSType'), subject);
    if (contentType !== null) this.visit(this.property('contentType'), contentType);
    if (this.room >= 0) this.readBody(decoded);
    if (this.room < 0) [numbers.length, measures.length] = [numbersBefore, measuresBefore];
    lengths.push(numbers.length - numbersBefore, measures.length - measuresBefore);
  }

  private readBody(decoded: Decoded): void {
    const { body } = this;
    const { value, problem, format } = decoded;
    const { kind } = decoded.body;
    if (kind !== 'none')
      this.form(
        body,
        kind,
        `sent as ${kind === 'text' || kind === 'bytes' ? kind : `a JMS ${kind === 'list' ? 'stream' : kind}`}`,
      );
    this.isXml = format === 'xml';
    if (problem?.kind === 'limit') this.room = -1;
    else if (value !== undefined) this.visit(body, value);
    else if (kind === 'none' || decoded.text === '' || decoded.bytes?.length === 0) this.form(body, 'empty', 'empty');
    else if (problem)
      this.form(
        body,
        `bad ${format}`,
        format === 'json' || format === 'xml' ? `malformed ${format.toUpperCase()}` : 'unreadable',
      );
    else if (decoded.text === null) this.form(body, 'unknown', 'of no known format');
    else this.visit(body, decoded.text);
  }

  private visit(place: Place | null, value: BodyValue | undefined): void {
    if (!place || --this.room < 0) return;
    if (typeof value === 'string') {
      if (this.isXml && xmlNumber.test(value)) this.number(place, Number(value));
      else this.text(place, value);
    } else if (typeof value === 'number') this.number(place, value);
    else if (value === null || value === undefined) this.blank(place, null, null);
    else if (typeof value === 'boolean') this.blank(place, value, 'a boolean');
    else if (Array.isArray(value)) {
      if (value.length === 0) this.form(place, 'empty list', 'an empty list');
      else this.form(place, 'list', 'a list');
      for (const item of value) this.visit(this.child(place, '[*]'), item);
    } else if (isFields(value)) {
      this.form(place, 'object', objectType);
      for (const key in value) this.visit(this.child(place, key), value[key]);
    } else if (value instanceof Uint8Array) this.form(place, 'binary', 'binary');
    else this.number(place, Number(numberText(value)));
  }

  private text(place: Place, text: string): void {
    if (text === '') return this.blank(place, text, 'text');
    const measure = text.length >= longText && !place.isIdOrTime ? 'length' : undefined;
    if (measure) this.batch.measures.push(text.length);
    const isShort = text.length <= longestValue && !place.isIdOrTime;
    const known = isShort ? place.byValue.get(text) : undefined;
    if (known !== undefined) return void this.batch.numbers.push(known);
    this.valued(
      place,
      text,
      'text',
      measure,
      notAscii.test(text),
      isShort && !idOrTimeValue.test(text) && !calendarValue.test(text),
    );
  }

  private number(place: Place, number: number): void {
    const isPlain = !place.isIdOrTime && Math.abs(number) < leastEpoch && !isDateNumber(number);
    if (isPlain) this.batch.measures.push(number);
    const known = place.byValue.get(number);
    if (known !== undefined) this.batch.numbers.push(known);
    else if (number === 0) this.blank(place, 0, 'a number', isPlain ? 'number' : undefined);
    else
      this.valued(place, number, 'a number', isPlain ? 'number' : undefined, false, isPlain && Math.abs(number) < 1e5);
  }

  private valued(
    place: Place,
    value: string | number,
    type: string,
    measure: Trait['measure'],
    isNotAscii: boolean,
    mayTell: boolean,
  ): void {
    if (mayTell && place.byValue.size < most.valuesOfField && this.values < most.values) {
      this.values++;
      // A copy, since a slice would keep its whole body alive.
      const own = structuredClone(value);
      place.byValue.set(own, this.add(place, { type, value: String(own), measure, isNotAscii }));
      return;
    }
    const key = forms[(type === 'text' ? 8 : 0) + (measure ? 4 : 0) + (isNotAscii ? 2 : 0) + (mayTell ? 1 : 0)] ?? '';
    const known = place.byForm.get(key);
    if (known !== undefined) this.batch.numbers.push(known);
    else place.byForm.set(key, this.add(place, { type, measure, isNotAscii, hasTooManyValues: mayTell }));
  }

  private blank(place: Place, value: null | boolean | '' | 0, type: string | null, measure?: 'number'): void {
    const known = place.byValue.get(value);
    if (known !== undefined) this.batch.numbers.push(known);
    else
      place.byValue.set(
        value,
        this.add(place, { type, value: value === null ? null : String(value), isBlank: true, measure }),
      );
  }

  private form(place: Place, key: string, type: string | null): void {
    const known = place.byForm.get(key);
    if (known !== undefined) this.batch.numbers.push(known);
    else place.byForm.set(key, this.add(place, { type }));
  }

  private add({ field, parent, isIdOrTime }: Place, rest: Omit<Trait, 'field' | 'parent'>): number {
    this.batch.added.push({ field, parent, isIdOrTime, ...rest });
    this.batch.numbers.push(this.count);
    return this.count++;
  }

  private property(name: string): Place | null {
    const known = this.properties.children.get(name);
    if (known !== undefined) return known;
    const words = wordsOf(name.slice(0, 200));
    const isStamp = isBrokersOwn(name) || stampName.test(words) || name.startsWith('$');
    return this.remember(this.properties, name, isStamp ? null : this.place(name, null, idOrTimeName.test(words)));
  }

  private child(place: Place, key: string): Place | null {
    const known = place.children.get(key);
    if (known !== undefined) return known;
    // An object whose keys are ids is read as a list.
    if (key !== '[*]' && (key.length > longestValue || idOrTimeValue.test(key))) return this.child(place, '[*]');
    const child =
      key === '[*]'
        ? this.place(`${place.field}[*]`, null, place.isIdOrTime)
        : this.place(place.field + pathText([key]).slice(1), place.field, idOrTimeName.test(wordsOf(key)));
    return this.remember(place, key, child);
  }

  private remember(parent: Place, key: string, place: Place | null): Place | null {
    if (++this.places <= most.places) parent.children.set(structuredClone(key), place);
    else this.room = -1;
    return place;
  }

  private place(field: string, parent: string | null, isIdOrTime: boolean): Place {
    return {
      field: structuredClone(field),
      parent,
      isIdOrTime,
      children: new Map(),
      byValue: new Map(),
      byForm: new Map(),
    };
  }
}

/** Ready-made keys for the forms of a value that is not kept. */
const forms = Array.from({ length: 16 }, (_, bits) => `form ${bits}`);
