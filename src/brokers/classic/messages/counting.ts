import type { Count, Grouping } from '../../../core/capabilities/browsing';
import { QueuescopeError } from '../../../core/errors';
import type { TypedValue } from '../../../core/message/typedValue';
import { valueText } from '../../../core/message/valueText';
import { identifier, stringLiteral } from '../../../core/selector/literal';
import type { Listed } from './browseRow';
import { groupBy } from './listing';
import { originProperty } from './selectors';

const text = (value: string | null): TypedValue | null => (value === null ? null : { type: 'string', value });

const headers = new Map<string, (entry: Listed) => TypedValue | null>([
  ['JMSCorrelationID', ({ row }) => row.correlationId],
  ['JMSType', ({ row }) => text(row.subject)],
  ['JMSXGroupID', ({ row }) => text(row.groupId)],
  ['JMSPriority', ({ row }) => ({ type: 'int', value: BigInt(row.priority ?? 4) })],
  [originProperty, ({ cameFrom }) => text(cameFrom)],
]);

/** The broker counts nothing itself, so groups are tallied from rows. */
export function tally(entries: readonly Listed[], grouping: Grouping): Count['groups'] {
  const name = grouping.by === 'origin' ? originProperty : grouping.name;
  if (name.trim() === '' || /^JMS(MessageID|Timestamp|Expiration|DeliveryMode)$/.test(name)) {
    throw new QueuescopeError('invalid-input', `Messages cannot be grouped by "${name}".`, {
      nextStep: `Name a property, or one of ${[...headers.keys()].join(', ')}.`,
    });
  }
  const valueOf =
    headers.get(name) ?? (({ row }: Listed) => row.properties.find((field) => field.name === name)?.value ?? null);
  const groups = groupBy(entries.map(valueOf), (value) => (value ? `=${valueText(value)}` : ''));
  return [...groups]
    .map(([key, values]) => {
      const value = key === '' ? null : key.slice(1);
      const tests = [...new Set(values.map((each) => testFor(identifier(name), each)))];
      return {
        value: grouping.by === 'origin' ? (value?.replace(/^queue:\/\//, '') ?? null) : value,
        count: values.length,
        selector: tests.includes(null) ? null : tests.join(' OR '),
      };
    })
    .sort((a, b) => b.count - a.count || (a.value ?? '\uffff').localeCompare(b.value ?? '\uffff'));
}

function testFor(name: string, value: TypedValue | null): string | null {
  if (value === null) return `${name} IS NULL`;
  if (value.type === 'string') return `${name} = ${stringLiteral(value.value)}`;
  if (value.type === 'double' && Number.isFinite(value.value)) return `${name} = ${value.value.toExponential()}`;
  return /^(boolean|byte|short|int|long)$/.test(value.type) ? `${name} = ${valueText(value)}` : null;
}
