import type { Rewinding } from '../../model/capabilities/administration';
import type { BrokerWrites } from '../../model/capabilities/writes';
import { unsafe, unsupported } from '../../base/errors';
import { plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import { holdsOnlyNewer, requireEffect } from '../afterWrite';
import { flagIn, numberIn, textIn } from '../native';
import { isLastValue, toDurable, toQueue } from './durables';
import { durablesSchema, type DurableRow } from './replies';
import { durablesPath, type DurableCommand, type StoreKey, type WebApi } from './webApi';

/** One durable, as its store names it. */
interface DurableKey extends StoreKey {
  name: string;
  id: string | null;
}

function aimAt({ native }: Queue): DurableKey {
  const [cluster, store, name] = ['cluster', 'store', 'name'].map((key) => textIn(native, key) ?? '');
  return { cluster: cluster ?? '', store: store ?? '', name: name ?? '', id: textIn(native, 'durable_id') };
}

function whyNoRewind(queue: Queue): string | null {
  const cannot = `The ${queue.noun} ${queue.name} cannot be rewound`;
  if (queue.unit !== undefined) return `${cannot}: a map keeps no history.`;
  if (isLastValue(queue)) return `${cannot}: a rewind has no effect on a last-value subscription.`;
  const retention = numberIn(queue.native, 'retention_time');
  if (retention === null) return `${cannot}: the server does not show that message retention is on for it.`;
  if (retention <= 0) return `${cannot}: message retention is off, so nothing that was acknowledged is kept.`;
  if (!queue.consumerCount) return null;
  return `${cannot} while it has ${plural(queue.consumerCount, 'subscriber')}. Their programs must close them first.`;
}

function whyNoDelete({ native, name, noun }: Queue): string | null {
  if (flagIn(native, 'dynamic') !== false) return null;
  return `The ${noun} ${name} is static: only a change to the realm's configuration can remove it. It can be purged.`;
}

function refuse(unavailableReason: string | null): void {
  if (unavailableReason !== null) throw unsupported(unavailableReason);
}

function retainedIn({ native }: Queue): number | null {
  const [total, pending] = [numberIn(native, 'message_count'), numberIn(native, 'unacked_message_count')];
  return total === null || pending === null ? null : total - pending;
}

/** Each command goes to one durable, which its store must list exactly once, and which is read again afterwards. */
class DurableCommands {
  constructor(private readonly api: WebApi) {}

  /** The durable as it is now. Rejects unless its name leads to it alone, and it is the one that was previewed. */
  async single(planned: Queue, signal: AbortSignal): Promise<Queue> {
    const durableKey = aimAt(planned);
    const rows = await this.api.get(durablesPath(durableKey), durablesSchema, signal);
    // Whether a command reads wildcards in a name is not known.
    const stem = /^(.*?)[*>]/.exec(durableKey.name)?.[1];
    const hit = rows.filter(({ name }) => name === durableKey.name || (stem !== undefined && name.startsWith(stem)));
    const [row] = hit.filter(({ name }) => name === durableKey.name);
    const why = !row
      ? `lists no durable named ${durableKey.name}`
      : hit.length > 1
        ? `has ${hit.length} durables that the name ${durableKey.name} could mean`
        : textIn(row.native, 'durable_id') !== durableKey.id && `now has another durable named ${durableKey.name}`;
    if (row && !why) return this.asQueue(row, planned);
    throw unsafe(`The store ${durableKey.store} ${why}, so nothing was sent.`);
  }

  async purge(planned: Queue, signal: AbortSignal): Promise<number | null> {
    const before = await this.single(planned, signal);
    const isEmptied = (now: Queue | undefined) =>
      now !== undefined && holdsOnlyNewer(before, { count: now.messageCount, added: now.added }) === true;
    await this.send('purge_durables', planned, isEmptied, `${planned.name} does not show as empty`, signal);
    return before.messageCount;
  }

  async delete(planned: Queue, signal: AbortSignal): Promise<void> {
    refuse(whyNoDelete(await this.single(planned, signal)));
    await this.send('delete_durables', planned, (now) => now === undefined, `${planned.name} is still listed`, signal);
  }

  async rewind(planned: Queue, signal: AbortSignal): Promise<void> {
    const before = await this.single(planned, signal);
    refuse(whyNoRewind({ ...before, native: { ...planned.native, ...before.native } }));
    const retained = retainedIn(before);
    const isRewound = (now: Queue | undefined) =>
      now !== undefined && (!retained || (retainedIn(now) ?? retained) < retained);
    await this.send(
      'rewind_durables',
      planned,
      isRewound,
      `${planned.name} shows no more pending messages than before`,
      signal,
    );
  }

  /** `took` gets `undefined` where the durable has gone, even if a subscriber has made a new one of its name. */
  private async send(
    command: DurableCommand,
    planned: Queue,
    took: (now: Queue | undefined) => boolean,
    lack: string,
    signal: AbortSignal,
  ): Promise<void> {
    const durableKey = aimAt(planned);
    await this.api.command(durableKey, command, durableKey.name, signal);
    await requireEffect(async () => {
      const rows = await this.api.get(durablesPath(durableKey), durablesSchema, signal);
      const row = rows.find(
        ({ name, native }) => name === durableKey.name && textIn(native, 'durable_id') === durableKey.id,
      );
      return took(row && this.asQueue(row, planned));
    }, lack);
  }

  private asQueue(row: DurableRow, planned: Queue): Queue {
    const { name, noun, unit, scope = '' } = planned;
    return { ...toQueue(toDurable(row, aimAt(planned)), scope), name, noun, unit };
  }
}

function rewindEffects(queue: Queue): string[] {
  const retained = retainedIn(queue);
  const which = retained === null ? 'Messages' : `The ${plural(retained, 'message')}`;
  return [
    `${which} that ${queue.name} has acknowledged and still retains will be delivered again.`,
    'No other durable changes. There is no undo.',
  ];
}

export function ftlWrites(api: WebApi): BrokerWrites {
  const commands = new DurableCommands(api);
  const rewinding: Rewinding = {
    wholeOnly: true,
    caveats: rewindEffects,
    check: async (queue, signal) => {
      refuse(whyNoRewind(queue));
      await commands.single(queue, signal);
    },
    rewind: (queue, _from, signal) => commands.rewind(queue, signal),
  };
  return {
    messages: {
      kinds: ['purge', 'delete-queue'],
      purgeTakes: { inFlight: true, scheduled: true },
      unavailableReason: (kind, queue) => Promise.resolve(queue && kind === 'delete-queue' ? whyNoDelete(queue) : null),
      caveats: (kind, queue) => {
        const retained = queue.unit === undefined ? retainedIn(queue) : null;
        const fate = kind === 'purge' ? 'may go too' : 'will go too';
        return [
          ...(retained ? [`The ${plural(retained, 'acknowledged message')} that ${queue.name} retains ${fate}.`] : []),
          ...(kind === 'delete-queue' && queue.consumerCount
            ? [`${queue.name} has ${plural(queue.consumerCount, 'subscriber')}, which will try to create it anew.`]
            : []),
        ];
      },
      purge: (queue, signal) => commands.purge(queue, signal),
      deleteQueue: (queue, signal) => commands.delete(queue, signal),
    },
    administration: {
      unavailableReason: (_change, queue) => Promise.resolve(queue ? whyNoRewind(queue) : null),
      effects: (_change, queue) => rewindEffects(queue),
      rewinding,
    },
  };
}
