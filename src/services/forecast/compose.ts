import type { Feature, Foundation } from '../foundation';

export const composeForecast: (foundation: Foundation) => Feature = () => ({ commands: [], dispose: () => undefined });
