/** What a person knows a message by. A row in any list and the title of an open message both come from here. */
import { clip, revealControls } from '../../base/text';
import { bodyLabel, bodySnippet } from '../body/snippet';
import { isHiddenBody, isHiddenForItsType } from '../masking/hiddenBody';
import { mask } from '../masking/structure';
import { isPath } from '../path/jsonPath';
import { keyName, valueInStart } from './businessKeys';
import { type BodyKind, isBrokersOwn, type MessageRow } from './message';
import type { TypedValue } from './typedValue';
import { idText, valueText } from './valueText';

type Source = Pick<
  MessageRow,
  'messageId' | 'correlationId' | 'brokerId' | 'subject' | 'bodyKind' | 'preview' | 'properties' | 'keys'
>;

export interface Lead {
  /** The value that identifies it, such as an order number. */
  key: string | null;
  /** The body's other fields, or its start. Where it is not `readable`, the properties and what stands in for it. */
  text: string;
  readable: boolean;
  title: string;
}

interface LeadField {
  name: string;
  value: string;
  /** It belongs to one item of a list, and so names no more than that. */
  inList?: boolean;
}

const scanned = 600;
const longestText = 200;
const longestTitle = 60;

const unlisted: Partial<Record<BodyKind, string>> = {
  none: '(no body)',
  map: '(map: open to read)',
  object: '(Java object)',
};

/** One line of a masked preview. Where it is not `readable`, the text says why there is none. */
export function bodyStart({ preview, bodyKind }: Source, length = longestText) {
  const standIn = (text: string) => ({ text, readable: false });
  if (!preview) return standIn((bodyKind && unlisted[bodyKind]) ?? '(body not listed)');
  const { body, cut } = preview;
  if (isHiddenForItsType(body)) return standIn('(masked: name its type under "bodies" in the connection file)');
  if (isHiddenBody(body) || 'bytes' in body)
    return standIn(bodyKind === 'object' ? '(Java object)' : '(bytes: open to read)');
  const text = bodySnippet(body, length);
  if (text === '') return standIn(`(${bodyLabel(body).toLowerCase()})`);
  return { text: cut && !text.endsWith('…') ? `${text}…` : text, readable: true };
}

/** Every string is matched, so that none is searched for fields. */
const jsonField =
  /"(?<name>(?:[^"\\]|\\.)*)"(?: ?: ?(?:"(?<text>(?:[^"\\]|\\.)*)"?|(?<plain>\[[^[\]{}]*\]|[^ ,"[\]{}]+)))?|(?<open>(?<!^)\[)|(?<close>\])/g;
const xmlField = /<\?.*?\?>|(?<attribute>[\w.:-]+)="(?<plain>[^"]*)"?|<(?<name>[\w.:-]+)>(?<text>[^<]+)/g;

/** A listing cuts a body anywhere, so no parser would take it. */
function fieldsIn(start: string): LeadField[] {
  const pattern = /^[{[]/.test(start) ? jsonField : start.startsWith('<') ? xmlField : undefined;
  let lists = 0;
  return [...(pattern ? start.matchAll(pattern) : [])].flatMap(({ groups = {} }) => {
    if (groups.open || groups.close) lists += groups.open ? 1 : -1;
    const [name, value] = [groups.name ?? groups.attribute, (groups.text ?? groups.plain)?.trim()];
    return name === undefined || !value || /^(xmlns|xsi:)/.test(name) ? [] : [{ name, value, inList: lists > 0 }];
  });
}

function propertiesOf({ properties }: Source): LeadField[] {
  return properties
    .filter(({ name, cut }) => !cut && !isBrokersOwn(name))
    .map(({ name, value }) => ({ name, value: clip(valueText(value), longestTitle) }));
}

/** An id that a client library or a broker made up. */
const generated = /^ID:|^rmid\d|[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{20}/i;
const keyWord = /(^|[_:-])(id|key|ref|reference|number|sku)$/i;
const camelKeyWord = /[a-z](Id|ID|Key|Ref|Reference|Number|No)$/;
/** ORD-10001. */
const keyShape = /^[A-Z]{1,8}[-_][\w-]*\d$/;
/** These are shared by many messages, or are for machines. */
const plumbing = /^(tenant|schema|trace|span|version|type|encoding|charset)/i;

const isTelling = (text: string) => text.length <= 48 && !generated.test(text) && !/[•…]/.test(text);

function isKey({ name, value, inList }: LeadField): boolean {
  const looksSo = keyWord.test(name) || camelKeyWord.test(name) || keyShape.test(value);
  return looksSo && !inList && /\d/.test(value) && isTelling(value) && !plumbing.test(name);
}

function chosen(id: TypedValue | null): string | null {
  const text = idText(id);
  return text && isTelling(text) ? text : null;
}

const fieldText = ({ name, value }: LeadField) => `${name}: ${value}`;

/** The fields that all of these messages have alike, and which therefore tell none of them apart. */
export function commonFields(messages: readonly Source[]): Set<string> {
  const [first = [], ...others] = messages.map((each) =>
    [...fieldsIn(bodyStart(each, scanned).text), ...propertiesOf(each)].map(fieldText),
  );
  const common = others.length === 0 ? [] : first.filter((field) => others.every((other) => other.includes(field)));
  return new Set(common);
}

/** The values of its queue's keys, as far as the row shows them. */
function businessKeys({ keys = [], preview, properties }: Source, fields: readonly LeadField[]): LeadField[] {
  const body = preview?.body;
  const json = body?.kind === 'text' && /^\s*[{[]/.test(body.text.slice(0, scanned)) ? body.text : undefined;
  const valueOf = (key: string, name: string) => {
    if (!isPath(key)) return idText(properties.find((field) => field.name === key && !field.cut)?.value ?? null);
    if (json !== undefined) return valueInStart(json, key);
    // The start of other bodies shows no nesting, so a name tells only where one field has it.
    const [only, other] = fields.filter((field) => field.name.replace(/^.*:/, '') === name);
    return other || (preview?.cut && only === fields.at(-1)) ? undefined : only?.value;
  };
  return keys.flatMap((key) => {
    const name = keyName(key) ?? key;
    const value = valueOf(key, name);
    return value && !value.includes(mask) ? { name, value: revealControls(clip(value, longestTitle)) } : [];
  });
}

/** Under another type its fields would have other names, and perhaps other values. */
function isGuess({ preview }: Source): boolean {
  const from = preview?.body.kind === 'text' ? preview.body.decodedFrom : undefined;
  return from?.certain === false && from.type !== null;
}

/** `common` is from `commonFields`, for a message in a list. */
export function leadOf(message: Source, common: ReadonlySet<string> = new Set()): Lead {
  const { messageId, correlationId, subject, brokerId } = message;
  const { text: start, readable } = bodyStart(message, scanned);
  const isDull = (field: LeadField) => common.has(fieldText(field)) || generated.test(field.value);
  const dullLast = (some: LeadField[]) => some.sort((a, b) => Number(isDull(a)) - Number(isDull(b)));
  const inOrder = fieldsIn(start);
  const declared = businessKeys(message, inOrder);
  const [fields, own] = [dullLast([...inOrder]), dullLast(propertiesOf(message))];
  const keyFields =
    declared.length > 0 ? declared : [...fields, ...own].filter((field) => isKey(field) && !isDull(field)).slice(0, 1);
  const key = keyFields.length > 0 ? [...new Set(keyFields.map(({ value }) => value))].join(' · ') : null;
  const leading = keyFields.map(fieldText);
  const others = (some: LeadField[]) => some.map(fieldText).filter((field) => !leading.includes(field));
  const parts = !readable ? [...others(own), start] : fields.length > 0 ? others(fields) : [start];
  const text = clip(parts.join(' · '), longestText);
  const name = key ?? chosen(correlationId) ?? (readable ? clip(text, longestTitle) : null);
  const described = [subject && clip(subject, longestTitle), name].filter(Boolean).join(' · ');
  const lastResort = clip(idText(messageId) ?? (brokerId ? `#${brokerId}` : 'Message'), longestText);
  return {
    key: key ?? (readable ? null : chosen(correlationId)),
    text: isGuess(message) ? `(type guessed) ${text}` : text,
    readable,
    title: (declared.length > 0 ? key : chosen(messageId)) ?? (described || lastResort),
  };
}

/** The key and the rest of a lead, as one line. */
export function summaryOf(message: Source): string {
  const { key, text } = leadOf(message);
  return [key, text].filter(Boolean).join(' · ');
}
