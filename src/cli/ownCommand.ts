import type * as z from 'zod';
import type { Arguments } from './flags';
import type { Product, Session, SessionKind } from './session';

/** A command that only the command line has, since it keeps running. */
export interface OwnCommand extends SessionKind {
  name: string;
  description: string;
  arguments: z.ZodRawShape;
  /** Resolves to the exit status. */
  run(session: Session, args: Arguments, product: Product): Promise<number>;
}

export const untilStopped = (signal: AbortSignal): Promise<void> =>
  new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve())));
