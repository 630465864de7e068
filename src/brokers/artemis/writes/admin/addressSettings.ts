import { stringify } from 'lossless-json';
import * as z from 'zod';
import type { SettingField, Settings, SettingsEditing } from '../../../../model/capabilities/administration';
import { jsonReply } from '../../fields';
import { broker } from '../../management';
import type { ArtemisNode } from '../../node';
import { namingOf } from '../../naming';
import { inheritedSettings, nameUnder, sameValue } from './inheritedSettings';
import { has } from '../../versions';

const words = (list: string) => list.trim().split(/\s+/);
const of = (kind: SettingField['kind'], keys: string, more?: Partial<SettingField>): SettingField[] =>
  words(keys).map((key) => ({ key, label: key, kind, ...more }));
const choice = (keys: string, choices: string) => of('choice', keys, { choices: words(choices) });

/** The broker ignores a key that it does not know, and lists none that is unset, so the known ones are held here. */
const fields = [
  ...of(
    'text',
    `deadLetterAddress expiryAddress deadLetterQueuePrefix deadLetterQueueSuffix expiryQueuePrefix
    expiryQueueSuffix defaultLastValueKey defaultGroupFirstKey`,
  ),
  ...of(
    'integer',
    `maxDeliveryAttempts maxSizeBytes maxSizeMessages maxSizeBytesRejectThreshold maxReadPageBytes
    maxReadPageMessages prefetchPageBytes prefetchPageMessages pageLimitBytes pageLimitMessages defaultGroupBuckets
    slowConsumerThreshold autoDeleteQueuesMessageCount defaultRingSize defaultMaxConsumers defaultConsumerWindowSize
    managementMessageAttributeSizeLimit`,
    { least: -1, hint: '-1 for no limit' },
  ),
  ...of('integer', `expiryDelay minExpiryDelay maxExpiryDelay redistributionDelay defaultDelayBeforeDispatch`, {
    least: -1,
    hint: 'Milliseconds; -1 for none',
  }),
  ...of('integer', 'redeliveryDelay maxRedeliveryDelay autoDeleteQueuesDelay autoDeleteAddressesDelay', {
    least: 0,
    hint: 'Milliseconds',
  }),
  ...of('integer', 'messageCounterHistoryDayLimit retroactiveMessageCount defaultConsumersBeforeDispatch idCacheSize', {
    least: 0,
  }),
  ...of('integer', 'pageSizeBytes managementBrowsePageSize slowConsumerCheckPeriod initialQueueBufferSize', {
    least: 1,
  }),
  ...of('number', 'redeliveryMultiplier redeliveryCollisionAvoidanceFactor', { least: 0 }),
  ...of(
    'boolean',
    `sendToDLAOnNoRoute noExpiry autoCreateQueues autoCreateAddresses autoDeleteQueues autoDeleteAddresses
    autoDeleteCreatedQueues autoDeleteQueuesSkipUsageCheck autoDeleteAddressesSkipUsageCheck
    autoCreateDeadLetterResources autoCreateExpiryResources defaultLastValueQueue defaultNonDestructive
    defaultExclusiveQueue defaultGroupRebalance defaultGroupRebalancePauseDispatch defaultPurgeOnNoConsumers
    enableMetrics enableIngressTimestamp`,
  ),
  ...choice('addressFullMessagePolicy', 'PAGE BLOCK FAIL DROP'),
  ...choice('pageFullMessagePolicy', 'FAIL DROP'),
  ...choice('slowConsumerPolicy', 'NOTIFY KILL'),
  ...choice(
    'slowConsumerThresholdMeasurementUnit',
    'MESSAGES_PER_SECOND MESSAGES_PER_MINUTE MESSAGES_PER_HOUR MESSAGES_PER_DAY',
  ),
  ...choice('configDeleteQueues configDeleteAddresses configDeleteDiverts', 'OFF FORCE'),
  ...choice('defaultQueueRoutingType defaultAddressRoutingType', 'ANYCAST MULTICAST'),
];

const defaultPageSize = 10 * 1024 * 1024;

export function settingsEditing(node: ArtemisNode): SettingsEditing {
  const { management } = node;
  const readExact = async (match: string, signal: AbortSignal, syntax = namingOf(node).syntax(match)) => {
    const reply = await management.call(
      broker,
      'getAddressSettingsAsJSON(java.lang.String)',
      [nameUnder(match, syntax)],
      signal,
    );
    return jsonReply(reply, z.record(z.string(), z.unknown()), 'address settings');
  };
  const newer = has(node, 'diskFullPolicy') ? choice('diskFullMessagePolicy', 'BLOCK FAIL DROP') : [];
  return {
    fields: [...fields, ...newer].sort((a, b) => a.key.localeCompare(b.key)),
    async read(match, signal) {
      const entries = Object.entries(await readExact(match, signal)).filter(([, value]) => value !== null);
      const shown = (value: unknown) =>
        typeof value === 'number' || typeof value === 'boolean' ? value : String(value);
      return Object.fromEntries(entries.map(([key, value]) => [key, shown(value)]));
    },
    conflict({ maxSizeBytes, pageSizeBytes }: Settings) {
      const [most, page] = [Number(maxSizeBytes ?? -1), Number(pageSizeBytes ?? defaultPageSize)];
      return most > 0 && page > most ? `pageSizeBytes (${page}) must not exceed maxSizeBytes (${most})` : null;
    },
    // A save replaces the match, and a key that it leaves out falls back to the parent's or the built-in value.
    async update(match, changes, signal) {
      const syntax = namingOf(node).syntax(match);
      const read = (name: string) => readExact(name, signal, syntax);
      const save = (entries: [string, unknown][]) => {
        const json = stringify(Object.fromEntries(entries)) ?? '{}';
        return management.call(broker, 'addAddressSettings(java.lang.String,java.lang.String)', [match, json], signal);
      };
      const inherited = await inheritedSettings(match, syntax, read);
      const wanted = Object.entries({ ...(await read(match)), ...changes }).filter(([, value]) => value !== null);
      const own = wanted.filter(([key, value]) => !sameValue(value, inherited[key]));
      await save(own);
      const found = await read(match);
      const notInherited = wanted.filter(([key, value]) => !sameValue(value, found[key]));
      if (notInherited.length > 0) await save([...own, ...notInherited]);
    },
  };
}
