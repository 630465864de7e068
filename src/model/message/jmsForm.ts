import { invalid } from '../../base/errors';
import { clip } from '../../base/text';
import type { Message } from './message';
import type { TypedValue } from './typedValue';

const simple = new Set(['null', 'boolean', 'byte', 'short', 'int', 'long', 'float', 'double', 'string', 'binary']);
const idTypes = new Set(['string', 'uuid', 'ulong', 'binary']);

/** The first type within a value that JMS lacks. Only OpenWire has `nested` maps and lists. */
function foreignType(value: TypedValue, nested: boolean): string | undefined {
  if (value.type === 'char') return value.value.length === 1 ? undefined : 'char beyond 16 bits';
  if (value.type === 'list' && nested) return firstForeign(value.value, nested);
  if (value.type === 'map' && nested) return foreignInMap(value.value, nested);
  return simple.has(value.type) ? undefined : value.type;
}

function firstForeign(values: readonly TypedValue[], nested: boolean): string | undefined {
  return values.map((value) => foreignType(value, nested)).find(Boolean);
}

function foreignInMap(entries: readonly [TypedValue, TypedValue][], nested: boolean): string | undefined {
  if (entries.some(([key]) => key.type !== 'string')) return 'key that is not a string';
  const values = entries.map(([, value]) => value);
  return firstForeign(values, nested);
}

/** What a JMS message could not hold exactly, as a clause, or `null`. The clause quotes no message content. */
export function whyNotJms(message: Message, { nested }: { nested: boolean }): string | null {
  const { body, properties, annotations, priority } = message;
  const fields = { property: properties, annotation: annotations.filter(({ name }) => !/^x-opt-jms-/.test(name)) };
  for (const [noun, all] of Object.entries(fields)) {
    for (const { name, value } of all) {
      const type = foreignType(value, nested);
      if (type) return `its ${noun} ${clip(name, 80)} is of type ${type}`;
    }
  }
  for (const key of ['messageId', 'correlationId'] as const) {
    const type = message[key]?.type;
    if (type && type !== 'null' && !idTypes.has(type)) return `its ${key} is of type ${type}`;
  }
  if ((priority ?? 0) > 9) return 'its priority is above 9';
  if (body.kind === 'value') return 'its body is a single value';
  const inMap = body.kind === 'map' && foreignInMap(body.entries, nested);
  const type = inMap || (body.kind === 'list' && firstForeign(body.items, false));
  return type ? `its body holds a ${type}` : null;
}

export function requireJmsForm(message: Message, options: { nested: boolean }): void {
  const unavailableReason = whyNotJms(message, options);
  if (unavailableReason === null) return;
  throw invalid(
    `This cannot be sent as a JMS message: ${unavailableReason}, which JMS lacks.`,
    'Change that, or add "protocol": "amqp" if its consumers speak AMQP.',
  );
}
