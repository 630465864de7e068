import type { BrokerWrites } from '../../model/capabilities/writes';
import { unsafe, unsupported } from '../../base/errors';
import { plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import { holdsOnlyNewer, requireEffect } from '../afterWrite';
import { flagIn, numberIn, textIn } from '../native';
import { isLastValue, toDurable, toQueue } from './durables';
import { durablesSchema, type DurableRow } from './replies';
import { durablesPath, type WebApi } from './webApi';

/** One durable, as its store names it. */
function keyOf({ native }: Queue) {
  const text = (key: string) => textIn(native, key) ?? '';
  return { cluster: text('cluster'), store: text('store'), name: text('name'), id: textIn(native, 'durable_id') };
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

function asQueue(row: DurableRow, planned: Queue): Queue {
  const { name, noun, unit, scope = '' } = planned;
  return { ...toQueue(toDurable(row, keyOf(planned)), scope), name, noun, unit };
}

function rewindEffects(queue: Queue): string[] {
  const retained = retainedIn(queue);
  const which = retained === null ? 'Messages' : `The ${plural(retained, 'message')}`;
  return [
    `${which} that ${queue.name} has acknowledged and still retains will be delivered again.`,
    'No other durable changes. There is no undo.',
  ];
}

/** Each command goes to one durable, which its store must list exactly once, and which is read again afterwards. */
export function ftlWrites(api: WebApi): BrokerWrites {
  /** The durable as it is now. Rejects unless its name leads to it alone, and it is the one that was previewed. */
  async function single(planned: Queue, signal: AbortSignal): Promise<Queue> {
    const key = keyOf(planned);
    const rows = await api.get(durablesPath(key), durablesSchema, signal);
    // Whether a command reads wildcards in a name is not known.
    const stem = /^(.*?)[*>]/.exec(key.name)?.[1];
    const hit = rows.filter(({ name }) => name === key.name || (stem !== undefined && name.startsWith(stem)));
    const row = hit.find(({ name }) => name === key.name);
    const refusal = (why: string) => unsafe(`The store ${key.store} ${why}, so nothing was sent.`);
    if (!row) throw refusal(`lists no durable named ${key.name}`);
    if (hit.length > 1) throw refusal(`has ${hit.length} durables that the name ${key.name} could mean`);
    if (textIn(row.native, 'durable_id') !== key.id) throw refusal(`now has another durable named ${key.name}`);
    return asQueue(row, planned);
  }

  /** `undefined` where the durable has gone, even if a subscriber has made a new one of its name. */
  async function reread(planned: Queue, signal: AbortSignal): Promise<Queue | undefined> {
    const key = keyOf(planned);
    const rows = await api.get(durablesPath(key), durablesSchema, signal);
    const row = rows.find(({ name, native }) => name === key.name && textIn(native, 'durable_id') === key.id);
    return row && asQueue(row, planned);
  }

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
      async purge(planned, signal) {
        const before = await single(planned, signal);
        await api.command(keyOf(planned), 'purge_durables', signal);
        await requireEffect(async () => {
          const now = await reread(planned, signal);
          return now !== undefined && holdsOnlyNewer(before, { count: now.messageCount, added: now.added }) === true;
        }, `${planned.name} does not show as empty`);
        return before.messageCount;
      },
      async deleteQueue(planned, signal) {
        refuse(whyNoDelete(await single(planned, signal)));
        await api.command(keyOf(planned), 'delete_durables', signal);
        await requireEffect(async () => !(await reread(planned, signal)), `${planned.name} is still listed`);
      },
    },
    administration: {
      unavailableReason: (_change, queue) => Promise.resolve(queue ? whyNoRewind(queue) : null),
      effects: (_change, queue) => rewindEffects(queue),
      rewinding: {
        wholeOnly: true,
        caveats: rewindEffects,
        async check(queue, signal) {
          refuse(whyNoRewind(queue));
          await single(queue, signal);
        },
        async rewind(planned, _from, signal) {
          const before = await single(planned, signal);
          refuse(whyNoRewind({ ...before, native: { ...planned.native, ...before.native } }));
          const retained = retainedIn(before);
          await api.command(keyOf(planned), 'rewind_durables', signal);
          await requireEffect(async () => {
            const now = await reread(planned, signal);
            return now !== undefined && (!retained || (retainedIn(now) ?? retained) < retained);
          }, `${planned.name} shows no more pending messages than before`);
        },
      },
    },
  };
}
