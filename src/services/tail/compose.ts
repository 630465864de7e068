import type { Feature, Foundation } from '../foundation';

export const composeTail: (foundation: Foundation, writes: Feature) => Feature = () => ({
  commands: [],
  dispose: () => undefined,
});
