import { bodyStart, commonFields, leadOf } from '../../../../model/message/lead';
import { type Field, isBrokersOwn } from '../../../../model/message/message';
import { idText, valueText } from '../../../../model/message/valueText';
import { clip } from '../../../../base/text';
import { column, rich, type Cell, type ColumnOf } from '../../../../model/view/cells';
import type { ShownRow } from '../../../../engine/reads/shown';
import { failureOf } from '../../../../model/failure/failure';

export function producersFirst(fields: readonly Field[]): Field[] {
  return [...fields].sort((a, b) => Number(isBrokersOwn(a.name)) - Number(isBrokersOwn(b.name)));
}

export function fieldCell({ value, cut }: Field): Cell {
  if (!cut) return valueText(value);
  const hint = 'The broker listed only the start of this value.';
  return { value: `${valueText(value)}…`, badges: [{ label: 'Cut', tone: 'warning', hint }] };
}

export function propertyNames(rows: readonly ShownRow[]): string[] {
  return [...new Set(producersFirst(rows.flatMap((row) => row.properties)).map(({ name }) => name))];
}

export function propertyColumn(name: string, label = name): ColumnOf<ShownRow> {
  const cell = (row: ShownRow) => {
    const field = row.properties.find((candidate) => candidate.name === name);
    return field ? fieldCell(field) : null;
  };
  return { label, cell, width: 10 };
}

function bodyCell(row: ShownRow): Cell {
  const { text, readable } = bodyStart(row);
  return readable ? text : { value: text, tone: 'muted' };
}

/** What tells each of these rows from the others. */
export function leadColumn(rows: readonly ShownRow[]): ColumnOf<ShownRow> {
  const common = commonFields(rows);
  const cell = (row: ShownRow): Cell => {
    const { key, text, readable } = leadOf(row, common);
    return key !== null ? { value: key, detail: text } : { value: text, tone: readable ? undefined : 'muted' };
  };
  return { label: 'Message', hint: 'The body’s key and other fields, or its start', width: 20, cell };
}

/** A message's column, for a list of things that each hold a message. */
export function columnOn<T>(column: ColumnOf<ShownRow>, rowOf: (item: T) => ShownRow): ColumnOf<T> {
  return { ...column, cell: (item) => column.cell(rowOf(item)) };
}

/** OpenWire and Qpid clients count their messages at the end of an id, so all those of one producer start alike. */
const counted = /^ID:.+:\d+[:-]\d+$/;

function idCell({ messageId, brokerId }: ShownRow): Cell {
  const id = idText(messageId);
  if (id !== null) return counted.test(id) ? { value: id, keepEnd: true } : id;
  return { value: `#${brokerId}`, tone: 'muted', hint: 'The producer gave it no id. This is the broker’s.' };
}

export const messageColumns = {
  time: {
    label: 'Time',
    format: 'instant',
    cell: (row) => row.timestamp ?? { value: null, hint: 'The producer gave it no timestamp.' },
  },
  id: column('Message id', idCell, { format: 'code', width: 14, minor: true }),
  correlation: {
    label: 'Correlation id',
    format: 'code',
    width: 10,
    minor: true,
    cell: (row) => idText(row.correlationId),
  },
  subject: { label: 'Subject', hint: 'Its subject or JMSType', width: 18, minor: true, cell: (row) => row.subject },
  group: { label: 'Group', format: 'code', width: 10, minor: true, cell: (row) => row.groupId },
  origin: {
    label: 'Origin',
    hint: 'Where it failed, expired, or was moved or diverted from',
    width: 10,
    cell: ({ origin }) => origin?.queue ?? origin?.address ?? null,
  },
  failure: { label: 'Failure', width: 18, cell: (row) => failureOf(row)?.summary ?? null },
  priority: { label: 'Priority', format: 'count', minor: true, cell: (row) => row.priority },
  size: { label: 'Size', format: 'bytes', minor: true, cell: (row) => row.size },
  body: { label: 'Body', format: 'code', width: 24, cell: bodyCell },
  properties: {
    label: 'Properties',
    format: 'code',
    width: 30,
    cell: ({ properties }) =>
      producersFirst(properties)
        .map(({ name, value, cut }) => `${name}=${clip(valueText(value), 80)}${cut ? '…' : ''}`)
        .join(', ') || { value: '(none)', tone: 'muted' },
  },
} satisfies Record<string, ColumnOf<ShownRow>>;

/** What tells messages apart comes first, and ids last. A column that would say nothing is off until it is chosen. */
export function listColumns(rows: readonly ShownRow[], pinned: ColumnOf<ShownRow>[]): ColumnOf<ShownRow>[] {
  const { origin, failure, time, size, subject, priority, group, properties, body, correlation, id } = messageColumns;
  const unlessEmpty = (column: ColumnOf<ShownRow>) => ({
    ...column,
    hidden: rows.every((row) => column.cell(row) === null),
  });
  const lead = leadColumn(rows);
  const repeatsLead = rows.every((row) => [null, rich(lead.cell(row)).value].includes(idText(row.correlationId)));
  return [
    lead,
    ...[origin, failure].map(unlessEmpty),
    ...pinned,
    time,
    { ...subject, hidden: new Set(rows.map((row) => row.subject)).size < 2 },
    size,
    ...[priority, group, properties, body].map((column) => ({ ...column, minor: true, hidden: true })),
    { ...correlation, hidden: repeatsLead },
    id,
  ];
}

/** An adapter gives every row the same facts, so one row names the columns. */
export function factColumns({ facts = [] }: ShownRow): ColumnOf<ShownRow>[] {
  return facts.map(({ label, format }, index) => ({ label, format, cell: (row) => row.facts?.[index]?.cell ?? null }));
}

/** For a broker that lists no content. The first of a row's `facts` is the most important one. */
export function metadataColumns([first]: readonly ShownRow[]): ColumnOf<ShownRow>[] {
  const { id, priority, size } = messageColumns;
  return [
    { label: 'Time', format: 'time', hint: 'When the broker stored it', cell: (row) => row.timestamp },
    { label: 'Broker’s id', format: 'code', width: 20, cell: (row) => row.brokerId },
    ...(first ? factColumns(first).slice(0, 1) : []),
    size,
    priority,
    { ...id, width: 40 },
  ];
}
