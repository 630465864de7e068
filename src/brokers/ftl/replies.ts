import * as z from 'zod';
import { nativeOf, objectSchema, type Native } from '../native';

/** FTL's replies. The manual's examples differ by version, so a name is all that a row must have. */

export interface Named {
  name: string;
  native: Native;
}

export interface DurableRow extends Named {
  /** `null` where the reply has no such list. */
  subscribers: Native[] | null;
}

const named = objectSchema.refine(
  (row): row is Record<string, unknown> & { name: string } => typeof row.name === 'string',
);
const namedRow = named.transform((row): Named => ({ name: row.name, native: nativeOf(row) }));
const names = z.array(z.string()).nullish().catch(null);
const clients = z.array(objectSchema.transform(nativeOf)).nullish().catch(null);

/** The server is apt to write an empty list as `null`. A missing key is another reply altogether. */
function listIn<T>(key: string, row: z.ZodType<T>): z.ZodType<T[]> {
  return objectSchema
    .transform((reply) => reply[key])
    .pipe(z.array(row).nullable())
    .transform((rows) => rows ?? []);
}

export const durableSchema = named.transform((row): DurableRow => {
  // 6.4 calls them clients.
  const subscribers = clients.parse(row.subscribers ?? row.clients) ?? null;
  return { name: row.name, native: nativeOf(row), subscribers };
});

export const durablesSchema = listIn('durables', durableSchema);
export const clustersSchema = listIn('clusters', z.looseObject({ name: z.string(), stores: names }));
export const storesSchema = listIn('stores', namedRow);
export const serversSchema = listIn('servers', objectSchema.transform(nativeOf));

export const quorumSchema = z
  .looseObject({ have_quorum: z.boolean(), members_not_in_quorum: names, errors: names })
  .transform((reply) => ({
    held: reply.have_quorum,
    native: nativeOf(reply),
    missing: reply.members_not_in_quorum ?? [],
    errors: reply.errors ?? [],
  }));

export type Quorum = z.infer<typeof quorumSchema>;
