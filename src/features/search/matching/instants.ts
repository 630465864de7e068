import { instantText } from '../../../model/body/instant';
import { type BodyFields, fieldOf } from '../../../model/body/value';

/** Java's ZonedDateTime adds the zone's name in brackets. */
const zoned = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:\.(\d{1,9}))?(Z|[+-]\d\d:?\d\d)(?:\[.*\])?$/i;

/** In nanoseconds, for an ISO 8601 time with its zone. */
export function instantOf(text: string): bigint | undefined {
  const [, day, time, fraction = '', zone = ''] = zoned.exec(text) ?? [];
  const ms = day ? Date.parse(`${day}T${time}${zone.toUpperCase().replace(/(\d\d)(\d\d)/, '$1:$2')}`) : NaN;
  return Number.isNaN(ms) ? undefined : BigInt(ms) * 1_000_000n + BigInt(fraction.padEnd(9, '0'));
}

/** Protobuf's Timestamp, as ISO 8601. */
export function timestampText(fields: BodyFields): string | undefined {
  const [seconds, nanos] = [fieldOf(fields, 'seconds'), fieldOf(fields, 'nanos')];
  const isOne = typeof seconds === 'number' && typeof nanos === 'number' && Object.keys(fields).length === 2;
  return isOne ? instantText(seconds, nanos) : undefined;
}
