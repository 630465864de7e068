/** The exit statuses. */
export const status = { done: 0, failed: 1, usage: 2, partial: 3 } as const;

/** The command line itself is wrong, so nothing has been tried. */
export class UsageError extends Error {}
