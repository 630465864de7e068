/** Exact counts. Before 2.50 the broker's own examine only the first 200 messages, and do not say so. */
import * as z from 'zod';
import type { Count, Grouping } from '../../../model/capabilities/browsing';
import { invalid } from '../../../base/errors';
import { cutNameMark, type Field, type MessageRow } from '../../../model/message/message';
import { idText, shortestFloat } from '../../../model/message/valueText';
import { identifier, stringLiteral } from '../../../model/selector/literal';
import { numberLiteral, ranked } from '../../../model/selector/valueGroups';
import { plural } from '../../../base/text';
import { coverageOf } from '../../../model/coverage';
import { allOf } from '../filter';
import { javaText } from './javaText';
import { hasRowAt, listAll } from './listing';
import { annotationName, originNames } from './origin';
import { type QueueControl, readJsonReply, readReply } from './queueControl';
import { has } from '../versions';

type Group = Count['groups'][number];
type Shown = { text: string; cut?: boolean } | null;

interface Tally {
  counts: Map<string, number>;
  /** Values of which a row shows only the start. */
  cut: Set<string>;
  /** Messages whose value is of a type that no row shows. */
  hidden: number;
}

const shown = (text: string | null | undefined): Shown => (text === null || text === undefined ? null : { text });

/** The broker groups by properties only, so these are always tallied from rows. */
const headers = new Map<string, (row: MessageRow) => Shown>([
  ['JMSCorrelationID', (row) => shown(idText(row.correlationId))],
  ['JMSType', (row) => shown(row.subject)],
  ['JMSXGroupID', (row) => shown(row.groupId)],
  ['JMSPriority', (row) => shown(row.priority?.toString())],
]);
const otherHeader = /^(JMS(MessageID|Timestamp|Expiration|DeliveryMode)|AMQ[A-Z]\w+)$/;

export async function countMatching(control: QueueControl, filter: string): Promise<number> {
  if (filter === '') return (await control.state()).waiting;
  if (has(control.node, 'countsWholeQueue')) {
    return readReply(z.number(), await control.call('countMessages(java.lang.String)', filter), 'count');
  }
  if (!(await hasRowAt(control, filter, 0))) return 0;
  let atLeast = 1;
  let atMost = (await control.state()).MessageCount;
  while (atLeast < atMost) {
    const middle = Math.ceil((atLeast + atMost) / 2);
    if (await hasRowAt(control, filter, middle - 1)) atLeast = middle;
    else atMost = middle - 1;
  }
  return atLeast;
}

export async function countGroups(control: QueueControl, filter: string, grouping: Grouping): Promise<Count> {
  const { groups, hidden, cut } =
    grouping.by === 'origin' ? await byOrigin(control, filter) : await byProperty(control, filter, grouping.name);
  return {
    count: groups.reduce((sum, group) => sum + group.count, hidden),
    groups: ranked(groups),
    ...coverageOf(
      hidden > 0 && `${plural(hidden, 'message')} in no group: the broker does not list a value of that type.`,
      cut &&
        'The broker lists only the start of long values (management-message-attribute-size-limit), so those that begin alike are counted together.',
    ),
  };
}

async function byOrigin(control: QueueControl, filter: string) {
  const { property, annotation } = originNames.address;
  const restoredName = annotationName(annotation);
  const origin = (row: MessageRow) => shown(row.origin?.address);
  const isCut = (value: string | null) => value?.endsWith(cutNameMark) === true;
  const stamped = await tally(control, allOf(filter, `${property} IS NOT NULL`), origin, property);
  const restored = await tally(control, allOf(filter, `${property} IS NULL AND ${restoredName} IS NOT NULL`), origin);
  const groups = [...new Set([...stamped.counts.keys(), ...restored.counts.keys()])].map((value): Group => {
    const plain = `${property} = ${stringLiteral(value)}`;
    const either = `${plain} OR (${property} IS NULL AND ${restoredName} = ${stringLiteral(value)})`;
    return {
      value,
      count: (stamped.counts.get(value) ?? 0) + (restored.counts.get(value) ?? 0),
      selector: isCut(value) ? null : restored.counts.has(value) ? either : plain,
    };
  });
  const none = `${property} IS NULL AND ${restoredName} IS NULL`;
  groups.push({ value: null, count: await countMatching(control, allOf(filter, none)), selector: none });
  return { groups, hidden: stamped.hidden + restored.hidden, cut: groups.some(({ value }) => isCut(value)) };
}

async function byProperty(control: QueueControl, filter: string, property: string) {
  if (property.trim() === '' || otherHeader.test(property)) {
    throw invalid(
      `Messages cannot be grouped by "${property}".`,
      `Name a property, or one of ${[...headers.keys()].join(', ')}.`,
    );
  }
  const header = headers.get(property);
  const name = identifier(property);
  const filterName = { JMSPriority: 'AMQPriority', JMSXGroupID: 'AMQGroupID' }[header ? property : ''] ?? name;
  // The broker groups by a value's text, so that 7 and '7' would fall together. Only text is LIKE anything.
  const tallyOf = (test: string) =>
    tally(
      control,
      allOf(filter, `${filterName} IS NOT NULL AND ${filterName} ${test} '%'`),
      header ?? ((row) => propertyOf(row, property)),
      header ? undefined : property,
    );
  const [texts, others] = [await tallyOf('LIKE'), await tallyOf('NOT LIKE')];
  const groups = [...texts.counts].map(([value, count]): Group => {
    if (!texts.cut.has(value)) return { value, type: 'string', count, selector: `${name} = ${stringLiteral(value)}` };
    const pattern = `${value.replace(/[!%_]/g, '!$&')}_%`;
    return { value: `${value}…`, count, selector: `${name} LIKE ${stringLiteral(pattern)} ESCAPE '!'` };
  });
  groups.push(...groupsOfOthers(name, others.counts));
  const without = await countMatching(control, allOf(filter, `${filterName} IS NULL`));
  groups.push({ value: null, count: without, selector: `${name} IS NULL` });
  return { groups, hidden: texts.hidden + others.hidden, cut: texts.cut.size + others.cut.size > 0 };
}

function propertyOf(row: MessageRow, name: string): Shown {
  const field: Field | undefined = row.properties.find((candidate) => candidate.name === name);
  if (field) return { text: javaText(field.value), cut: field.cut };
  if (name === originNames.address.property) return shown(row.origin?.address);
  return name === originNames.queue.property ? shown(row.origin?.queue) : null;
}

/** What a selector must compare with to find a value that the broker prints so. None names a UUID, bytes or NaN. */
function literalsOf(text: string): string[] {
  const isLong = /^(0|-?[1-9]\d{0,18})$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  if (isLong || text === 'true' || text === 'false') return [text];
  if (!/^-?\d+\.\d+(E-?\d+)?$/.test(text)) return [];
  // A float prints like a double, and is widened to be compared: the float 0.1 equals 0.10000000149011612.
  const [double, widened] = [Number(text), Math.fround(Number(text))];
  return [...new Set([double, ...(shortestFloat(widened) === double ? [widened] : [])])].map(numberLiteral);
}

/** Values that one comparison finds, as 2 and 2.0, are one group. */
function groupsOfOthers(name: string, counts: Tally['counts']): Group[] {
  const groups: Group[] = [];
  const byLiteral = new Map<string, Group>();
  const entries = [...counts].map(([value, count]) => ({ value, count, literals: literalsOf(value) }));
  for (const { value, count, literals } of entries.sort((a, b) => b.literals.length - a.literals.length)) {
    const same = byLiteral.get(literals[0] ?? '');
    if (same) {
      same.count += count;
      continue;
    }
    const selector = literals.map((literal) => `${name} = ${literal}`).join(' OR ') || null;
    const group = {
      value,
      type: !selector ? 'other' : Number.isNaN(Number(value)) ? 'boolean' : 'number',
      count,
      selector,
    };
    groups.push(group);
    for (const literal of literals) byLiteral.set(literal, group);
  }
  return groups;
}

/** With `property`, the broker does the counting if its counts are exact. */
async function tally(
  control: QueueControl,
  filter: string,
  valueOf: (row: MessageRow) => Shown,
  property?: string,
): Promise<Tally> {
  const result: Tally = { counts: new Map(), cut: new Set(), hidden: 0 };
  if (property !== undefined && has(control.node, 'countsWholeQueue')) {
    const reply = await control.call('countMessages(java.lang.String,java.lang.String)', filter, property);
    const entries = z.preprocess((counts) => Object.entries(counts ?? 0), z.array(z.tuple([z.string(), z.number()])));
    const counts = new Map(readJsonReply(entries, reply, 'count'));
    // The filter leaves out messages without a value, so this key means that the broker's grouping did not find one.
    if (!counts.has('null')) return { ...result, counts };
  }
  for await (const page of listAll(control, filter)) {
    for (const { row } of page) {
      const value = valueOf(row);
      if (!value) result.hidden++;
      else result.counts.set(value.text, (result.counts.get(value.text) ?? 0) + 1);
      if (value?.cut) result.cut.add(value.text);
    }
  }
  return result;
}
