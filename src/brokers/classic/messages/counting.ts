import type { Count, Grouping } from '../../../model/capabilities/browsing';
import { invalid } from '../../../base/errors';
import type { TypedValue } from '../../../model/message/typedValue';
import { valueText } from '../../../model/message/valueText';
import { identifier, stringLiteral } from '../../../model/selector/literal';
import type { ListedMessage } from './browseRow';
import { originProperty } from './selectors';

type Counted = Pick<ListedMessage, 'row' | 'cameFrom'>;

const text = (value: string | null): TypedValue | null => (value === null ? null : { type: 'string', value });

const headers = new Map<string, (entry: Counted) => TypedValue | null>([
  ['JMSCorrelationID', ({ row }) => row.correlationId],
  ['JMSType', ({ row }) => text(row.subject)],
  ['JMSXGroupID', ({ row }) => text(row.groupId)],
  ['JMSPriority', ({ row }) => ({ type: 'int', value: BigInt(row.priority ?? 4) })],
  [originProperty, ({ cameFrom }) => text(cameFrom)],
]);

/** The broker counts nothing itself, so groups are tallied from rows. */
export class GroupCounter {
  private readonly name: string;
  private readonly byValue = new Map<string | null, { count: number; tests: Set<string | null> }>();

  constructor(private readonly grouping: Grouping) {
    this.name = grouping.by === 'origin' ? originProperty : grouping.name;
    if (this.name.trim() !== '' && !/^JMS(MessageID|Timestamp|Expiration|DeliveryMode)$/.test(this.name)) return;
    throw invalid(
      `Messages cannot be grouped by "${this.name}".`,
      `Name a property, or one of ${[...headers.keys()].join(', ')}.`,
    );
  }

  add(entry: Counted): void {
    const { name } = this;
    const header = headers.get(name);
    const found = header ? header(entry) : entry.row.properties.find((field) => field.name === name)?.value;
    const value = found && found.type !== 'null' ? found : null;
    const key = value && valueText(value);
    const group = this.byValue.get(key) ?? { count: 0, tests: new Set() };
    group.count++;
    group.tests.add(testFor(identifier(name), value));
    this.byValue.set(key, group);
  }

  groups(): Count['groups'] {
    return [...this.byValue]
      .map(([value, { count, tests }]) => ({
        value: this.grouping.by === 'origin' ? (value?.replace(/^queue:\/\//, '') ?? null) : value,
        count,
        selector: tests.has(null) ? null : [...tests].join(' OR '),
      }))
      .sort((a, b) => b.count - a.count || (a.value ?? '\uffff').localeCompare(b.value ?? '\uffff'));
  }
}

function testFor(name: string, value: TypedValue | null): string | null {
  if (value === null) return `${name} IS NULL`;
  if (value.type === 'string') return `${name} = ${stringLiteral(value.value)}`;
  if (value.type === 'double' && Number.isFinite(value.value)) return `${name} = ${value.value.toExponential()}`;
  return /^(boolean|u?byte|u?short|u?int|long)$/.test(value.type) ? `${name} = ${valueText(value)}` : null;
}
