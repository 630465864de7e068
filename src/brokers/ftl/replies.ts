import * as z from 'zod';
import { nativeOf, objectSchema } from '../native';

/** FTL's replies. The manual's examples differ by version, so a name is all that a row must have. */

const named = objectSchema.refine(
  (row): row is Record<string, unknown> & { name: string } => typeof row.name === 'string',
);
const namedRow = named.transform((row) => ({ name: row.name, native: nativeOf(row) }));
const names = z.array(z.string()).nullish().catch(null);
const clients = z.array(objectSchema.transform(nativeOf)).nullish().catch(null);

/** The server is apt to write an empty list as `null`. A missing key is another reply altogether. */
function listIn<T>(key: string, row: z.ZodType<T>): z.ZodType<T[]> {
  return objectSchema
    .transform((reply) => reply[key])
    .pipe(z.array(row).nullable())
    .transform((rows) => rows ?? []);
}

export const durableSchema = named.transform((row) => {
  // 6.4 calls them clients. `null` is for a reply that has no such list.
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

export type DurableRow = z.infer<typeof durableSchema>;
export type Quorum = z.infer<typeof quorumSchema>;
