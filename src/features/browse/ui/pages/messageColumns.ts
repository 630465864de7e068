import { bodyLabel, bodySnippet } from '../../../../model/body/snippet';
import type { BodyKind, Field } from '../../../../model/message/message';
import { idText, valueText } from '../../../../model/message/valueText';
import { clip } from '../../../../base/text';
import { column, type Cell, type ColumnOf } from '../../../../model/view/cells';
import type { ShownRow } from '../../../../engine/reads/shown';

const snippetLength = 200;

/** Brokers and their client libraries start their own property names in these ways. */
const brokersOwn = /^(_AMQ|__AMQ|__HDR_|JMS_AMQP_|JMSX|NATIVE_MESSAGE_ID$)/;

export function producersFirst(fields: readonly Field[]): Field[] {
  return [...fields].sort((a, b) => Number(brokersOwn.test(a.name)) - Number(brokersOwn.test(b.name)));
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

const unlisted: Partial<Record<BodyKind, string>> = {
  none: '(no body)',
  map: '(map: open to read)',
  object: '(Java object)',
};

function bodyCell({ preview, bodyKind, contentType }: ShownRow): Cell {
  if (!preview) return { value: (bodyKind && unlisted[bodyKind]) ?? '(open to read)', tone: 'muted' };
  // Bytes that are not text cannot be masked, so a sentence stands in for their preview.
  if ((bodyKind === 'bytes' || bodyKind === 'object') && preview.body.kind === 'text') {
    return { value: bodyKind === 'bytes' ? '(bytes: open to read)' : '(Java object)', tone: 'muted' };
  }
  const text = bodySnippet(preview.body, snippetLength, { contentType, cut: preview.cut });
  if (text === '') return { value: `(${bodyLabel(preview.body).toLowerCase()})`, tone: 'muted' };
  return preview.cut && !text.endsWith('…') ? `${text}…` : text;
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
  id: column('Message id', idCell, { format: 'code', width: 14 }),
  correlation: { label: 'Correlation id', format: 'code', width: 10, cell: (row) => idText(row.correlationId) },
  origin: {
    label: 'Origin',
    hint: 'Where it failed, expired, or was moved or diverted from',
    width: 14,
    cell: ({ origin }) => origin?.queue ?? origin?.address ?? null,
  },
  priority: { label: 'Priority', format: 'count', cell: (row) => row.priority },
  size: { label: 'Size', format: 'bytes', cell: (row) => row.size },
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
    { ...id, width: 40 },
    size,
    priority,
    ...(first ? factColumns(first).slice(0, 1) : []),
  ];
}
