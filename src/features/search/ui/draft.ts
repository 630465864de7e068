/** What is typed into the search form. It lives in a panel's memory alone. */
import * as z from 'zod';
import { invalid } from '../../../base/errors';
import { type Criteria, searchFields } from '../matching/criteria';
import { parseTime, type Zone } from '../../../base/time';
import { searchModes } from '../matching/finders';

const text = z.string().catch('');

const draftSchema = z.object({
  /** Names and globs, with commas between. Blank is every queue. */
  queues: text,
  term: text,
  mode: z.enum(searchModes).catch('text'),
  fields: z.array(z.enum(searchFields)).catch([...searchFields]),
  destination: text,
  from: text,
  to: text,
  messageId: text,
  correlationId: text,
  propertyName: text,
  propertyValue: text,
  payload: text,
  selector: text,
});

export type SearchDraft = z.infer<typeof draftSchema>;

/** From a form's values. Whatever is missing is blank. */
export function readDraft(values: object): SearchDraft {
  return draftSchema.parse(values);
}

const argumentsSchema = z.object({
  queues: z.union([z.string().transform((name) => [name]), z.array(z.string())]).catch([]),
  property: z.object({ name: z.string(), value: z.coerce.string().optional() }).optional().catch(undefined),
});

/** From the arguments of the command `search`. */
export function draftFromArguments(args: object): SearchDraft {
  const { queues, property } = argumentsSchema.parse(args);
  const { name: propertyName, value: propertyValue } = property ?? {};
  return readDraft({ ...args, queues: queuesText(queues), propertyName, propertyValue });
}

/** A name that holds a comma, or starts or ends with a space or a quote, goes in double quotes. */
export function queuesText(queues: readonly string[]): string {
  if (queues.join() === '*') return '';
  return queues.map((name) => (/,|^[\s"]|[\s"]$/.test(name) ? `"${name.replaceAll('"', '""')}"` : name)).join(', ');
}

export function queuesOf({ queues }: SearchDraft): string[] {
  const parts = [...queues.matchAll(/\s*(?:"((?:[^"]|"")*)"\s*|([^,]*))(?:,|$)/g)];
  const names = parts.map(([, quoted, bare = '']) => quoted?.replaceAll('""', '"') ?? bare.trim()).filter(Boolean);
  return names.length > 0 ? names : ['*'];
}

/** Times that state no zone are in `zone`. */
export function criteriaOf(draft: SearchDraft, zone: Zone): Criteria {
  const { mode, fields, propertyValue, payload, selector } = draft;
  const name = draft.propertyName.trim();
  if (propertyValue && !name) throw invalid('The property value needs a property name.');
  const time = (typed: string) => (typed.trim() ? parseTime(typed, zone) : undefined);
  return {
    // An id that was copied from a log often brings a space along.
    term: mode === 'regex' ? draft.term : draft.term.trim(),
    mode: mode === 'text' ? undefined : mode,
    fields: fields.length === searchFields.length ? undefined : fields,
    destination: draft.destination.trim(),
    messageId: draft.messageId.trim(),
    correlationId: draft.correlationId.trim(),
    property: name ? { name, value: propertyValue || undefined } : undefined,
    payload,
    from: time(draft.from),
    to: time(draft.to),
    selector,
  };
}
