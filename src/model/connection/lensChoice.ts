import * as z from 'zod';
import type { ConnectionProfile } from './profile';

/** `connection` is an id, or `null` for none. `production` is what it was when the user chose it. */
export const lensChoiceSchema = z.object({ connection: z.string().nullable(), production: z.boolean() });

export type LensChoice = z.infer<typeof lensChoiceSchema>;

/** For names such as `orders-prod` and `production-eu`, but not `pre-prod` or `products`. */
export function soundsLikeProduction(name: string): boolean {
  return /(?<![a-z]|(?:non|pre)[-_ .])(?:prod|prd|production)(?![a-z])/i.test(name);
}

export function mayBeProduction({ production, name, environment }: ConnectionProfile): boolean {
  return production || soundsLikeProduction(environment ?? name);
}

/**
 * The user's choice while it is valid, and otherwise the safest connection. Production is used only if the user chose
 * it.
 */
export function connectionForLenses(
  all: readonly ConnectionProfile[],
  choice: LensChoice | undefined,
): ConnectionProfile | undefined {
  if (choice?.connection === null) return undefined;
  const usable = all.filter(({ policy }) => policy !== 'disabled');
  const chosen = usable.find(({ id }) => id === choice?.connection);
  if (chosen && (choice?.production || !mayBeProduction(chosen))) return chosen;
  const harmless = usable.filter((profile) => !mayBeProduction(profile));
  return (
    harmless.find(({ source }) => source === 'lab') ?? harmless.find(({ policy }) => policy === 'open') ?? harmless[0]
  );
}
