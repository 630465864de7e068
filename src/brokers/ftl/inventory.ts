import type { Inventory, Survey } from '../../model/capabilities/inventory';
import { QueuescopeError, isKind } from '../../base/errors';
import { queueId, queueNamed } from '../../model/queueScope';
import type { Queue } from '../../model/topology';
import { isWhole, whyPartial } from '../../model/coverage';
import { byName, textIn } from '../native';
import { listDurables, type DurableListing } from './durableListing';
import { toPlace } from './clusters';
import { nameOf, toConsumers, toQueue, toTopics, type Durable } from './durables';
import type { WebApi } from './webApi';

function repeated(values: readonly string[]): Set<string> {
  const seen = new Set<string>();
  return new Set(values.filter((value) => seen.has(value) || !seen.add(value)));
}

/** A store's name, with its cluster's where two clusters share it, and with the durable's id where a store repeats a name. */
function scopesOf({ clusters, durables }: DurableListing): (durable: Durable) => string {
  const shared = repeated(clusters.flatMap(({ stores }) => stores.map(({ store }) => store)));
  const storeOf = ({ cluster, store }: Durable) => (shared.has(store) ? `${cluster}/${store}` : store);
  const idOf = (durable: Durable) => queueId({ name: nameOf(durable), scope: storeOf(durable) });
  const lookalikes = repeated(durables.map(idOf));
  return (durable) =>
    storeOf(durable) + (lookalikes.has(idOf(durable)) ? `#${textIn(durable.native, 'durable_id')}` : '');
}

function requireWhole<T extends Survey>(survey: T): T {
  if (isWhole(survey)) return survey;
  throw new QueuescopeError('broker', whyPartial(survey));
}

function pick(survey: Survey, name: string, scope: string | null | undefined): Queue {
  const isIn = (queue: Queue) => {
    const [cluster, store] = [textIn(queue.native, 'cluster'), textIn(queue.native, 'store')];
    return [queue.scope, store, `${cluster}/${store}`].includes(scope);
  };
  const within = typeof scope === 'string' ? survey.queues.filter((queue) => queue.name === name && isIn(queue)) : [];
  try {
    return within.length > 0
      ? queueNamed(within, name, null, 'store')
      : queueNamed(survey.queues, name, scope, 'store');
  } catch (error) {
    // It may be in the part that could not be read.
    if (isKind(error, 'not-found')) requireWhole(survey);
    throw error;
  }
}

async function readSurvey(api: WebApi, signal: AbortSignal): Promise<Required<Survey>> {
  const listing = await listDurables(api, signal);
  const scopeOf = scopesOf(listing);
  const pairs = listing.durables.map((durable) => [durable, toQueue(durable, scopeOf(durable))] as const);
  const queues = pairs.map(([, queue]) => queue).sort(byName);
  const consumers = pairs.flatMap((pair) => toConsumers(...pair));
  return { queues, gaps: listing.gaps, places: listing.clusters.map(toPlace), addresses: toTopics(queues), consumers };
}

export const ftlInventory = (api: WebApi): Inventory => ({
  routingUnknown: 'FTL matches messages to durables by rules that its web API does not show.',
  survey: (signal) => readSurvey(api, signal),
  queues: async (signal) => requireWhole(await readSurvey(api, signal)).queues,
  queue: async (name, signal, scope) => pick(await readSurvey(api, signal), name, scope),

  async addresses(signal) {
    const survey = await readSurvey(api, signal);
    return requireWhole({ ...survey, gaps: survey.gaps.filter(({ lists }) => lists.includes('topics')) }).addresses;
  },

  async consumers(name, signal, scope) {
    const survey = await readSurvey(api, signal);
    if (name === undefined) return requireWhole(survey).consumers;
    const queue = pick(survey, name, scope);
    return survey.consumers.filter((consumer) => consumer.queue === name && consumer.scope === queue.scope);
  },
});
