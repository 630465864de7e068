/** Reads attributes that are only shown, so that one which the broker lacks or fails to give costs that figure alone. */
import { isKind, type Outcome, unwrap } from '../../base/errors';
import { readApart } from '../readApart';
import { Fields, fieldsSchema } from './fields';
import type { Management, Resource } from './management';
import type { ListedType } from './objectName';
import { hasAttribute, type Versioned } from './versions';

type Reader = Versioned & { management: Management };

/** A vendor's build can lack what its number promises, and a getter that reads a message can throw. */
const isAboutAttribute = (error: unknown) => isKind(error, 'unsupported', 'broker');

const present = (node: Reader, type: Resource['type'], names: readonly string[]) =>
  names.filter((name) => hasAttribute(node, type, name));

/** In one round trip, unless an attribute fails. */
export async function readFiguresOfEach(
  node: Reader,
  resources: readonly Resource[],
  names: readonly string[],
  signal: AbortSignal,
): Promise<Outcome<Fields>[]> {
  const requests = resources.map((resource) => ({ resource, attributes: present(node, resource.type, names) }));
  const outcomes = requests.length === 0 ? [] : await node.management.batch(requests, signal);
  const figures: Outcome<Fields>[] = [];
  for (const [at, { resource, attributes }] of requests.entries()) {
    let outcome = outcomes[at];
    if (outcome?.ok === false && isAboutAttribute(outcome.error)) {
      const readEach = (lists: string[][]) =>
        node.management.batch(
          lists.map((attributes) => ({ resource, attributes })),
          signal,
        );
      outcome = (await readApart(attributes, readEach)) ?? outcome;
    }
    if (outcome) figures.push(outcome.ok ? { ok: true, value: fieldsSchema.parse(outcome.value) } : outcome);
  }
  return figures;
}

export async function readFigures(
  node: Reader,
  resource: Resource,
  names: readonly string[],
  signal: AbortSignal,
): Promise<Fields> {
  const [outcome] = await readFiguresOfEach(node, [resource], names, signal);
  return outcome ? unwrap(outcome) : new Fields({});
}

/** The figures of every resource of a type. */
export async function readAllFigures(
  node: Reader,
  type: ListedType,
  names: readonly string[],
  signal: AbortSignal,
): ReturnType<Management['readAll']> {
  try {
    return await node.management.readAll(type, present(node, type, names), signal);
  } catch (error) {
    if (!isKind(error, 'unsupported')) throw error;
  }
  const resources = (await node.management.readAll(type, [], signal)).map(({ resource }) => resource);
  const outcomes = await readFiguresOfEach(node, resources, names, signal);
  return resources.flatMap((resource, at) => {
    const outcome = outcomes[at];
    const deletedMeanwhile = !outcome || (!outcome.ok && outcome.error.kind === 'not-found');
    return deletedMeanwhile ? [] : [{ resource, attributes: unwrap(outcome).values }];
  });
}
