import type { SecretRange } from '../../../model/masking/patterns';
import type { Criteria, SearchField } from './criteria';
import { type Finder, finderFor } from './finders';
import { type FieldText, leaves, type Searchable, textsOf, type Unpack } from './texts';

/** Text that is looked for within fields. */
export interface Needle {
  find: Finder;
  asJson: boolean;
}

/** Where in a message a needle was found. */
export interface FieldMatch extends FieldText {
  field: SearchField;
  span: SecretRange;
  needle: Needle;
}

/** JMS clients and brokers put `ID:` before an id, or leave it off, as they see fit. */
export function bareId(id: string): string {
  return id.replace(/^ID:/, '');
}

/** Decides whether a message meets the criteria, but for their selector, which is the broker's to apply. */
export class Matcher {
  private readonly term: Needle | undefined;
  private readonly payload: Needle | undefined;

  /** `fields` are those in which the term is looked for. */
  constructor(
    private readonly criteria: Criteria,
    private readonly fields: readonly SearchField[],
    private readonly unpack: Unpack,
  ) {
    const { term, mode, payload } = criteria;
    this.term = term === undefined ? undefined : { find: finderFor(term, mode), asJson: mode === 'jsonPath' };
    this.payload = payload === undefined ? undefined : { find: finderFor(payload), asJson: false };
  }

  /** `true` for a match with no text to point at. */
  match(message: Searchable): FieldMatch | boolean {
    if (!this.passesFilters(message)) return false;
    const ofTerm = this.term && this.locate(message, this.term, this.fields);
    if (ofTerm === null) return false;
    const ofPayload = this.payload && this.locate(message, this.payload, ['payload']);
    return ofPayload !== null && (ofTerm ?? ofPayload ?? true);
  }

  locate(message: Searchable, needle: Needle, fields: readonly SearchField[]): FieldMatch | null {
    for (const field of fields) {
      for (const each of textsOf(message, field, this.unpack, needle.asJson)) {
        const span = needle.find(each.text);
        if (span) return { ...each, field, span, needle };
      }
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
      if (![...textsOf(message, field, this.unpack)].some(({ text }) => plain(text) === plain(wanted))) return false;
    }
    if (!property) return true;
    return message.properties.some(
      ({ name, value, cut }) =>
        name === property.name &&
        (property.value === undefined || (!cut && [...leaves(value)].includes(property.value))),
    );
  }
}
