import type { SettingField, Settings, SettingsEditing } from '../../model/capabilities/administration';
import { isWildcard } from '../../model/routing/bindings';
import { plural } from '../../base/text';
import { addressArgument } from '../../engine/commands/command';
import { sentences } from '../../engine/writes/confirmation';
import { onAddress } from './addresses';
import { defineChange, requireUnchanged } from './declaration';
import { manageNeeds, queuesUnder } from '../../engine/writes/lookups';
import { invalid } from '../../base/errors';
import { checkSettings, differing, diffText, readBackProblem, settingsArgument, settingsForm } from './settingChanges';

/** A key that a newer broker reports is a real one, and keeps the type that it has. */
function fieldsFor(editing: SettingsEditing, current: Settings): SettingField[] {
  const kindOf = (value: unknown) =>
    typeof value === 'boolean' ? 'boolean' : typeof value === 'number' ? 'number' : 'text';
  const unknown = Object.keys(current).filter((key) => !editing.fields.some((field) => field.key === key));
  return editing.fields.concat(unknown.map((key) => ({ key, label: key, kind: kindOf(current[key]) })));
}

export const editAddressSettings = defineChange({
  ...onAddress,
  name: 'editAddressSettings',
  title: 'Edit Address Settings…',
  description: 'Changes the settings of an address or wildcard.',
  icon: 'settings',
  order: 450,
  group: '5_edit@6',
  buttonAt: { settings: 'Edit Settings…' },
  words: { label: 'Save', verb: 'save', done: 'saved' },
  arguments: { address: addressArgument, settings: settingsArgument },
  uses: ({ settings }) => settings,
  async form({ writes, signal }, { address }) {
    const editing = writes.administration?.settings;
    const current = await editing?.read(address, signal);
    return editing && current ? settingsForm(fieldsFor(editing, current), current) : [];
  },
  async plan(context, { address: match, settings }, editing) {
    const current = await editing.read(match, context.signal);
    const changes = differing(checkSettings(context, fieldsFor(editing, current), settings), current);
    const changed = Object.keys(changes);
    if (changed.length === 0) throw invalid(`Those settings already apply to ${match}.`);
    const wanted = { ...current, ...changes };
    const conflict = editing.conflict(wanted);
    if (conflict) throw invalid(`These settings do not fit together: ${conflict}.`);
    const unset = changed.filter((key) => changes[key] === null);
    const queues = await queuesUnder(context, match);
    const label = `the settings for ${match}`;
    return {
      title: `Save ${plural(changed.length, 'setting')} for ${match}`,
      notes: sentences(
        diffText(changes, current),
        unset.length > 0 && 'A setting that is unset takes the value of a wider match, or else the built-in one.',
        isWildcard(match, context.reads.inventory.wildcards?.(match)) &&
          `${match} is a wildcard, which now covers ${plural(queues.length, 'queue')}.`,
        `Only what differs from the wider matches is saved for ${match}. The rest keeps following them.`,
        'The broker stores this, and applies it over its configuration file at every start.',
      ),
      needs: manageNeeds(queues, 'Changing address settings'),
      label,
      check: async (signal) => requireUnchanged(label, current, await editing.read(match, signal)),
      write: (signal) => editing.update(match, changes, signal),
      async verify(signal) {
        const found = await editing.read(match, signal);
        const inherited = Object.fromEntries(unset.map((key) => [key, found[key] ?? null]));
        const stuck = unset.find((key) => found[key] === current[key]);
        if (stuck) return `it was saved, but ${stuck} still has its value, which comes from a wider match`;
        return readBackProblem({ ...wanted, ...inherited }, found);
      },
    };
  },
});
