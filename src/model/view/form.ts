import type { SettingField } from '../capabilities/administration';
import type { SettingValue } from '../stats';

/** One argument of an action, described so that a screen can ask for it without knowing the action. Plain data. */
export interface FormField extends Omit<SettingField, 'kind'> {
  /** `choices` takes several, as a list. `time` is ISO 8601. `queue` and `address` are names that can be suggested. */
  kind: SettingField['kind'] | 'choices' | 'time' | 'queue' | 'address' | 'file';
  /** The argument, an object, that holds this key. Without it, the key is an argument itself. */
  within?: string;
  /** A field that is not required is left out unless the user changes it. `null` clears it. */
  required?: boolean;
  current?: SettingValue | string[] | null;
  /** What to show beside each choice. */
  descriptions?: Record<string, string>;
}

/** The kind of thing whose menu offers an action. It is passed as the argument of the same name. */
export type ActionTarget = 'broker' | 'queue' | 'address' | 'divert' | 'consumer' | 'client' | 'message';
