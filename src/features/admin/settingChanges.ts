import * as z from 'zod';
import type { SettingField, Settings } from '../../model/capabilities/administration';
import { didYouMean, nearest } from '../../base/suggest';
import { mask } from '../../model/masking/structure';
import { requireSelector } from '../../model/selector/check';
import { listOf } from '../../base/text';
import type { FormField } from '../../model/view/form';
import { ShownFilters } from '../../engine/reads/shownFilters';
import type { ActionContext } from '../../engine/writes/action';
import { invalid } from '../../base/errors';

export const settingsArgument = z
  .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))
  .describe('The new values, by name. `null` clears one.');

/** The filter as the broker will store it, or `null` for none. */
export function storedFilter({ writes }: ActionContext, selector: string | null | undefined): string | null {
  if (!selector?.trim()) return null;
  if (selector.includes(mask)) throw invalid('The filter holds a masked value.', 'Write it out in full.');
  requireSelector(selector);
  return writes.administration?.filterOf?.(selector) ?? selector;
}

/** The settings of a queue, or with `null` of a divert, as this user may see them. */
export function withShownFilter<T extends { filter?: Settings[string] }>(
  { session }: ActionContext,
  settings: T,
  queue: string | null,
): T {
  const { filter } = settings;
  if (typeof filter !== 'string') return settings;
  return { ...settings, filter: new ShownFilters(session.profile).filter(filter, queue) };
}

/** Brokers ignore a key that they do not know and guess at a value of the wrong type, so both are refused here. */
export function checkSettings(context: ActionContext, fields: readonly SettingField[], given: Settings): Settings {
  const keys = fields.map(({ key }) => key);
  const entries = Object.entries(given).map(([key, value]) => {
    const field = fields.find((each) => each.key === key);
    if (!field) throw invalid(`There is no setting "${key}".${didYouMean(nearest(key, keys))}`);
    if (value === null || (value === '' && field.kind === 'text')) return [key, null] as const;
    const wanted = mistake(field, value);
    if (wanted) throw invalid(`The setting "${key}" must be ${wanted}.`);
    return [key, field.kind === 'selector' ? storedFilter(context, String(value)) : value] as const;
  });
  return Object.fromEntries(entries);
}

function mistake({ kind, choices = [], least = -Infinity }: SettingField, value: unknown): string | null {
  const from = Number.isFinite(least) ? ` from ${least} up` : '';
  const inRange = typeof value === 'number' && value >= least;
  switch (kind) {
    case 'boolean':
      return typeof value === 'boolean' ? null : 'true or false, without quotes';
    case 'integer':
      return inRange && Number.isSafeInteger(value) ? null : `a whole number${from}, without quotes`;
    case 'number':
      return inRange && Number.isFinite(value) ? null : `a number${from}, without quotes`;
    case 'choice':
      return choices.some((choice) => choice === value) ? null : `one of ${choices.join(', ')}`;
    default:
      return typeof value === 'string' ? null : 'text';
  }
}

/** Those of `wanted` that `current` does not already have. */
export function differing(wanted: Settings, current: Settings): Settings {
  return Object.fromEntries(Object.entries(wanted).filter(([key, value]) => value !== (current[key] ?? null)));
}

/** One paragraph, with a line for each change. */
export function diffText(changes: Settings, current?: Settings): string {
  const shown = (value: Settings[string] | undefined) => String(value ?? '(not set)');
  return Object.entries(changes)
    .map(([key, value]) => `${key}: ${current ? `${shown(current[key])} → ` : ''}${shown(value)}`)
    .join('\n');
}

/** For a report, so it names keys and no values. */
export function readBackProblem(wanted: Settings, found: Settings): string | null {
  const wrong = Object.keys(differing(wanted, found));
  return wrong.length === 0 ? null : `the broker took the request, but ${listOf(wrong)} read back differently`;
}

export function settingsForm(fields: readonly SettingField[], current: Settings = {}): FormField[] {
  return fields.map((field) => ({ ...field, within: 'settings', current: current[field.key] ?? null }));
}
