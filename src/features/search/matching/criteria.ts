import { invalid, overLimit } from '../../../base/errors';
import { requireSelector } from '../../../model/selector/check';
import { formatCount } from '../../../base/text';
import { finderFor, type SearchMode } from './finders';
import { parseCondition, readsAsCondition } from './pathCondition';

export const searchFields = ['messageId', 'correlationId', 'destination', 'properties', 'payload'] as const;
export type SearchField = (typeof searchFields)[number];

export const fieldLabels: Record<SearchField, string> = {
  messageId: 'Message id',
  correlationId: 'Correlation id',
  destination: 'Destination',
  properties: 'Property values',
  payload: 'Payload',
};

/** It is searched as a part of `messageId`. */
export const brokerIdLabel = 'Broker’s id';

export const maxTermLength = 1000;

/** What to look for. All that is given must hold. It may be message content: it is never stored, logged or linked. */
export interface Criteria {
  /** Found anywhere within any of `fields`, in any letter case. */
  term?: string;
  /** How the term is read: without it as text, unless it compares a JSON path. A JSON path looks at the payload alone. */
  mode?: SearchMode;
  /** Without it, every field that can be searched. */
  fields?: SearchField[];
  /** These three are whole values. */
  destination?: string;
  messageId?: string;
  correlationId?: string;
  /** With no value, the property need only be there. */
  property?: { name: string; value?: string };
  /** Found anywhere within the body, in any letter case. */
  payload?: string;
  /** Epoch milliseconds, both ends included. */
  from?: number;
  to?: number;
  selector?: string;
}

/** Drops what is blank, and refuses what could never match. */
export function checkCriteria(given: Criteria): Criteria {
  const filled = Object.entries(given).filter(([, value]) => value !== undefined && value !== '');
  const criteria: Criteria = Object.fromEntries(filled);
  if (!criteria.selector?.trim()) delete criteria.selector;
  else requireSelector(criteria.selector);
  if (readsAsCondition(criteria.term ?? '')) criteria.mode ??= 'jsonPath';
  const { term, mode, fields, from, to } = criteria;
  const texts = [term, criteria.payload, criteria.messageId, criteria.correlationId, criteria.property?.value];
  if (texts.some((text) => (text?.length ?? 0) > maxTermLength)) {
    throw overLimit(`Text to search for can have at most ${formatCount(maxTermLength)} characters.`);
  }
  if (term !== undefined) void (mode === 'jsonPath' ? parseCondition(term) : finderFor(term, mode));
  if (term !== undefined && mode !== 'jsonPath' && fields?.length === 0) {
    throw invalid('There is no field to look for the term in.', 'Choose at least one.');
  }
  if (from !== undefined && to !== undefined && from > to) {
    throw invalid('The time window ends before it starts.');
  }
  return criteria;
}

/** The fields in which the term is to be found: none where there is no term. */
export function termFields({ term, mode, fields }: Criteria): SearchField[] {
  if (term === undefined) return [];
  return mode === 'jsonPath' ? ['payload'] : searchFields.filter((field) => fields?.includes(field) ?? true);
}

/** The fields that the search cannot do without: those of its filters, and those of its term if they were chosen. */
export function requiredFields(criteria: Criteria): SearchField[] {
  const chosen = criteria.fields !== undefined || criteria.mode === 'jsonPath' ? termFields(criteria) : [];
  const filtered = (field: SearchField) => criteria[field === 'properties' ? 'property' : field] !== undefined;
  return searchFields.filter((field) => chosen.includes(field) || filtered(field));
}

/** Searching these needs `content` access. */
export function isContent(field: SearchField): boolean {
  return field === 'properties' || field === 'payload';
}
