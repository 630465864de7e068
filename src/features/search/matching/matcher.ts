import type { Decoded } from '../../../model/body/decoded';
import { type BodyValue, type FieldPath, isFields } from '../../../model/body/value';
import type { SecretRange } from '../../../model/masking/patterns';
import { idText } from '../../../model/message/valueText';
import { faultOf, treesOf, type Unread, whyUnread } from '../../../model/path/fields';
import type { JsonPath } from '../../../model/path/jsonPath';
import { type FieldTree, findAt } from '../../../model/path/select';
import { brokerIdLabel, type Criteria, type SearchField } from './criteria';
import { type Finder, finderFor } from './finders';
import { parseCondition, type PathCondition } from './pathCondition';
import { bodyTexts, type FieldText, leafTexts, leaves, type Searchable, textsOf } from './texts';

/** Text that is looked for within fields, or a condition on a JSON path. */
export type Needle = { find: Finder } | PathCondition;

/** Where in a message a needle was found: in a text, or in a decoded field of the body. */
export type FieldMatch = TextMatch | TreeMatch;

export interface TextMatch extends FieldText {
  field: SearchField;
  span: SecretRange;
  find: Finder;
}

export interface TreeMatch {
  field: 'payload';
  tree: FieldTree;
  keys: FieldPath;
  /** Unless a path led to it. */
  find?: Finder;
}

const everywhere: JsonPath = [{ key: null, deep: true, item: false }];

/** JMS clients and brokers put `ID:` before an id, or leave it off, as they see fit. */
export function bareId(id: string): string {
  return id.replace(/^ID:/, '');
}

/** Decides whether a message meets the criteria, but for their selector, which is the broker's to apply. */
export class Matcher {
  /** The term's, where it is one. */
  readonly condition: PathCondition | undefined;
  private readonly term: Needle | undefined;
  private readonly payload: Needle | undefined;

  /** `fields` are those in which the term is looked for. `decode` is called only where a body has to be read. */
  constructor(
    private readonly criteria: Criteria,
    private readonly fields: readonly SearchField[],
    private readonly decode: (message: Searchable) => Decoded,
  ) {
    const { term, mode, payload } = criteria;
    if (term !== undefined) this.term = mode === 'jsonPath' ? parseCondition(term) : { find: finderFor(term, mode) };
    if (payload !== undefined) this.payload = { find: finderFor(payload) };
    this.condition = this.term && 'path' in this.term ? this.term : undefined;
  }

  /** `true` for a match with no text to point at. */
  match(message: Searchable): FieldMatch | boolean {
    if (!this.passesFilters(message)) return false;
    const ofTerm = this.term && this.locate(message, this.term, this.fields);
    if (ofTerm === null) return false;
    const ofPayload = this.payload && this.locate(message, this.payload, ['payload']);
    return ofPayload !== null && (ofTerm ?? ofPayload ?? true);
  }

  /** Why it proves nothing that a body did not match. */
  whyUnread(decoded: Decoded): Unread | null {
    const { condition } = this;
    if (!condition) return faultOf(decoded);
    const { path, isIncomparable } = condition;
    return whyUnread(decoded, path) ?? (inTrees(decoded, path, isIncomparable) && 'incomparable');
  }

  private locate(message: Searchable, needle: Needle, fields: readonly SearchField[]): FieldMatch | null {
    if ('path' in needle) return inTrees(this.decode(message), needle.path, needle.test);
    for (const field of fields) {
      const found = field === 'payload' ? this.inBody(message, needle.find) : inHead(message, field, needle.find);
      if (found) return found;
    }
    return null;
  }

  private inBody(message: Searchable, find: Finder): FieldMatch | null {
    const inText = (text: string): TextMatch | null => {
      const span = find(text);
      return span && { field: 'payload', text, span, find };
    };
    if (message.body.kind === 'text') return inText(message.body.text);
    const decoded = this.decode(message);
    if (decoded.text === null) {
      const holds = (value: BodyValue) => !Array.isArray(value) && !isFields(value) && leafTexts(value).some(find);
      const found = inTrees(decoded, everywhere, holds) ?? inTrees(decoded, [], holds);
      if (found) return { ...found, find };
    }
    for (const text of bodyTexts(decoded)) {
      const found = inText(text);
      if (found) return found;
    }
    return null;
  }

  private passesFilters(message: Searchable): boolean {
    const { from, to, property } = this.criteria;
    const { timestamp } = message;
    const isInWindow = timestamp && timestamp >= (from ?? timestamp) && timestamp <= (to ?? timestamp);
    if ((from ?? to) !== undefined && !isInWindow) return false;
    for (const field of ['messageId', 'correlationId', 'destination'] as const) {
      const wanted = this.criteria[field];
      if (wanted === undefined) continue;
      const plain = field === 'destination' ? String : bareId;
      if (![...textsOf(message, field)].some(({ text }) => plain(text) === plain(wanted))) return false;
    }
    if (!property) return true;
    return message.properties.some(
      ({ name, value, cut }) =>
        name === property.name &&
        (property.value === undefined || (!cut && [...leaves(value)].includes(property.value))),
    );
  }
}

export function inHead(message: Searchable, field: Exclude<SearchField, 'payload'>, find: Finder): TextMatch | null {
  for (const each of textsOf(message, field)) {
    const span = find(each.text);
    if (!span) continue;
    const isBrokers =
      field === 'messageId' && each.text === message.brokerId && each.text !== idText(message.messageId);
    return { ...each, ...(isBrokers && { name: brokerIdLabel }), field, span, find };
  }
  return null;
}

/** Where several types fit the body, a match under any of them counts. */
function inTrees(decoded: Decoded, path: JsonPath, test: PathCondition['test']): TreeMatch | null {
  for (const tree of treesOf(decoded)) {
    const found = findAt(tree, path, test);
    if (found) return { field: 'payload', tree, keys: found.keys };
  }
  return null;
}
