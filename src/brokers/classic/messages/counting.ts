import type { Count, Grouping } from '../../../model/capabilities/browsing';
import { invalid } from '../../../base/errors';
import type { TypedValue } from '../../../model/message/typedValue';
import { identifier } from '../../../model/selector/literal';
import { ranked, ValueGroups } from '../../../model/selector/valueGroups';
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
  private readonly counted: ValueGroups;

  constructor(private readonly grouping: Grouping) {
    this.name = grouping.by === 'origin' ? originProperty : grouping.name;
    this.counted = new ValueGroups(identifier(this.name));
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
    this.counted.add(found && found.type !== 'null' ? found : null);
  }

  groups(): Count['groups'] {
    const { all } = this.counted;
    if (this.grouping.by !== 'origin') return ranked(all);
    return ranked(all.map((group) => ({ ...group, value: group.value?.replace(/^queue:\/\//, '') ?? null })));
  }
}
