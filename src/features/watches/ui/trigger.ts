import type { Trigger } from '../../../startup/trigger';

export const trigger: Trigger = {
  background(window) {
    const stored = window.state.get('watches') as { watches?: { connection: string }[] } | undefined;
    return stored?.watches?.some(({ connection }) => window.mayHave(connection)) ?? false;
  },
};
