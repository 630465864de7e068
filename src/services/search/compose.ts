import type { Feature, Foundation } from '../foundation';

export const composeSearch: (foundation: Foundation) => Feature = () => ({ commands: [], dispose: () => undefined });
