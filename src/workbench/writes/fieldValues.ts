import type { Zone } from '../../base/time';
import type { FormField } from '../../model/view/form';
import type { FieldValue, PanelField as Control } from '../../model/panel/view';
import { invalid } from '../../base/errors';
import { readMoment, readNumber } from './answers';

/** Converts between the fields that an action declares and the controls of a form. */

const idOf = ({ within, key }: FormField) => (within ? `${within}.${key}` : key);
const hasValue = ({ current }: FormField) => current !== undefined && current !== null;

function startOf(field: FormField): FieldValue {
  const { kind, current, required, choices = [] } = field;
  if (kind === 'choices') return Array.isArray(current) ? current : [];
  return String(current ?? (kind === 'choice' && required ? (choices[0] ?? '') : ''));
}

/** `names` are those that a field which names a queue or an address can choose from. */
export function controlOf(field: FormField, names: readonly string[], folded?: string): Control {
  const { kind, label, hint, fixed, required, descriptions } = field;
  const value = startOf(field);
  const control = { id: idOf(field), label, hint, value, folded };
  const options = (values: readonly string[]) =>
    values.map((each) => ({ value: each, label: descriptions?.[each] ? `${each}: ${descriptions[each]}` : each }));
  const select = (choices: Control['options'] = [], blank = 'Default'): Control => ({
    ...control,
    kind: 'select',
    options: [...(value === '' ? [{ value: '', label: blank }] : []), ...choices],
  });

  if (fixed) return { ...control, kind: 'text', disabled: true, hint: 'Cannot be changed' };
  switch (kind) {
    case 'boolean':
      return select(options(['true', 'false']));
    case 'choice':
      return select(options([...new Set([...(field.choices ?? []), ...(value === '' ? [] : [String(value)])])]));
    case 'choices':
      return { ...control, kind: 'checks', wide: true, options: options(field.choices ?? []) };
    case 'selector':
      return { ...control, kind: 'selector', wide: true };
    case 'queue':
    case 'address':
      if (!required || names.length === 0) return { ...control, kind: 'text' };
      return select(options([...new Set([...(value === '' ? [] : [String(value)]), ...names])]), 'Choose…');
    default:
      return { ...control, kind: 'text', placeholder: required ? undefined : 'Default' };
  }
}

/** Where most settings have no value, those are folded away, so that the ones in force can be read at a glance. */
export function foldOf(field: FormField, all: readonly FormField[]): string | undefined {
  if (!field.within || hasValue(field)) return undefined;
  const settings = all.filter(({ within }) => within);
  if (!settings.some(hasValue)) return 'Settings';
  return settings.filter((other) => !hasValue(other)).length > 6 ? 'Settings that are not set' : undefined;
}

function read({ kind, label, least }: FormField, text: string, zone: Zone): unknown {
  switch (kind) {
    case 'boolean':
      return text === 'true';
    case 'integer':
    case 'number':
      return readNumber(text, label, { whole: kind === 'integer', least });
    case 'time':
      return new Date(readMoment(text, 'back', zone)).toISOString();
    default:
      return text.trim();
  }
}

/** A field that is not required is left out unless it was changed, and emptying it clears it. */
export function argumentsFrom(fields: readonly FormField[], values: Record<string, FieldValue>, zone: Zone) {
  const args: Record<string, unknown> = {};
  const groups: Record<string, Record<string, unknown>> = {};
  for (const field of fields) {
    const { key, within, required, label } = field;
    const into = within ? (groups[within] ??= {}) : args;
    const value = values[idOf(field)] ?? startOf(field);
    const blank = Array.isArray(value) ? value.length === 0 : String(value).trim() === '';
    if (required && blank) throw invalid(`${label} is required.`);
    if (!required && JSON.stringify(value) === JSON.stringify(startOf(field))) continue;
    if (!blank) into[key] = Array.isArray(value) ? value : read(field, String(value), zone);
    else if (hasValue(field)) into[key] = null;
  }
  return { ...args, ...groups };
}
