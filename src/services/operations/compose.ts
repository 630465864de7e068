import type { Feature, Foundation } from '../foundation';

export const composeOperations: (foundation: Foundation) => Feature = () => ({
  commands: [],
  dispose: () => undefined,
});
