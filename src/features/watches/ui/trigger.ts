import type { Trigger } from '../../../startup/trigger';

export const trigger: Trigger = {
  background(window) {
    const stored = window.state.get<{ watches?: { connection: string }[] }>('watches');
    return stored?.watches?.some(({ connection }) => window.mayHave(connection)) ?? false;
  },
};
