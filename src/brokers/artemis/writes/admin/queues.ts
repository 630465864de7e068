import type { NewQueue, QueueEditing, SettingField, Settings } from '../../../../model/capabilities/administration';
import type { Queue } from '../../../../model/topology';
import { Fields } from '../../fields';
import { broker, queueResource } from '../../management';
import type { ArtemisNode } from '../../node';
import { hasAttribute } from '../../versions';

/** `json` is its key in a queue configuration, and `attribute` reads it back. */
type QueueField = SettingField & { json: string; attribute: string };

const fixed = 'the broker would report success and ignore it, since it is set once, when a queue is created';
const field = (key: string, label: string, kind: SettingField['kind'], more?: Partial<QueueField>): QueueField => ({
  key,
  label,
  kind,
  json: key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
  attribute: key.charAt(0).toUpperCase() + key.slice(1),
  ...more,
});

const fields = [
  field('filter', 'Filter', 'selector', { json: 'filter-string', hint: 'The queue takes only what matches' }),
  field('durable', 'Durable', 'boolean', { fixed }),
  field('maxConsumers', 'Most consumers', 'integer', { least: -1, hint: '-1 for no limit' }),
  field('exclusive', 'Exclusive', 'boolean', { hint: 'One consumer gets every message' }),
  field('purgeOnNoConsumers', 'Purge on no consumers', 'boolean'),
  field('ringSize', 'Ring size', 'integer', { least: -1, hint: '-1 for none; beyond it the oldest are discarded' }),
  field('lastValue', 'Last value', 'boolean', { fixed }),
  field('lastValueKey', 'Last-value key', 'text', { fixed }),
  field('groupRebalance', 'Rebalance groups', 'boolean', { hint: 'When a consumer attaches' }),
  field('groupRebalancePauseDispatch', 'Pause while rebalancing', 'boolean'),
  field('groupBuckets', 'Group buckets', 'integer', { least: -1, hint: '-1 for no limit; 0 switches grouping off' }),
  field('groupFirstKey', 'Property set on the first of a group', 'text'),
  field('consumersBeforeDispatch', 'Consumers before dispatch', 'integer', { least: 0 }),
  field('delayBeforeDispatch', 'Delay before dispatch', 'integer', { least: -1, hint: 'Milliseconds; -1 for none' }),
  field('autoDelete', 'Delete when unused', 'boolean', { fixed }),
];

/** A JSON null would become the text "null", so what is not set is left out. */
function configuration(settings: Settings): Record<string, unknown> {
  return Object.fromEntries(fields.map(({ key, json }) => [json, settings[key] ?? undefined]));
}

export async function createQueue(node: ArtemisNode, queue: NewQueue, signal: AbortSignal): Promise<void> {
  const json = JSON.stringify({
    ...configuration(queue.settings),
    name: queue.name,
    address: queue.address ?? queue.name,
    'routing-type': (queue.routingType ?? 'anycast').toUpperCase(),
    'auto-create-address': true,
  });
  await node.management.call(broker, 'createQueue(java.lang.String,boolean)', [json, false], signal);
}

export function queueEditing(node: ArtemisNode): QueueEditing {
  const { management } = node;
  async function read(queue: Queue, signal: AbortSignal): Promise<Settings> {
    const attributes = fields.map(({ attribute }) => attribute).filter((name) => hasAttribute(node, 'queue', name));
    const row = new Fields(await management.read(queueResource(queue), attributes, signal));
    const valueOf = ({ kind, attribute }: QueueField) =>
      kind === 'boolean' ? row.flag(attribute) : kind === 'integer' ? row.number(attribute) : row.text(attribute);
    return Object.fromEntries(fields.map((each) => [each.key, valueOf(each)]));
  }
  return {
    fields: fields.map(({ json, attribute, ...described }) => described),
    read,
    async update(queue, changes, signal) {
      // The broker clears a filter that an update leaves out.
      const filter = changes.filter === undefined ? ((await read(queue, signal)).filter ?? null) : changes.filter;
      const json = JSON.stringify({ ...configuration({ ...changes, filter }), name: queue.name });
      await management.call(broker, 'updateQueue(java.lang.String)', [json], signal);
    },
  };
}
