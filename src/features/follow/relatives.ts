/** Turns a scan's hits into the rows of a timeline. */
import { createMasker } from '../../model/masking/masker';
import type { MessageRow } from '../../model/message/message';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import type { Scope } from '../../engine/reads/scope';
import { Redactor, type ShownRow } from '../../engine/reads/shown';
import type { SearchHit } from '../search';
import type { Start } from './start';
import { tiesOf } from './ties';

export interface Relative {
  queue: string;
  scope?: string;
  node: string | null;
  state: 'waiting' | 'scheduled' | 'in flight' | 'dead letter' | 'expired' | 'gone';
  linkedBy: string;
  /** Masked for everyone. */
  row: ShownRow;
}

export const thisMessage = 'this message';
const recentMs = 5000;

export async function relativesOf(
  engine: Engine,
  scope: Scope,
  { start, hits, followed }: { start: Start; hits: SearchHit[]; followed: ReadonlySet<number> },
  caller: Caller,
): Promise<Relative[]> {
  const { message } = start;
  const all = hits.map(({ target: { queue, node }, place, row: { ref, ...shown }, links = [] }) => {
    const row: MessageRow = engine.refs.peek(ref)?.row ?? shown;
    return { ref, queue: queue.name, scope: queue.scope, node, place, row, links };
  });
  // A scan may give an AMQP message no broker id.
  const itself = all.find(
    ({ queue, node, row, links }) =>
      queue === message?.queue &&
      node === message.node &&
      (row.brokerId
        ? row.brokerId === message.row.brokerId
        : (row.timestamp || null) === (message.row.timestamp || null) &&
          links.every(({ hash }) => start.links.some((own) => own.hash === hash))),
  );
  const others = all.filter((each) => each !== itself);
  const tied = [...(message ? [[message, thisMessage] as const] : []), ...tiesOf(start.links, others, followed)];
  const profile = engine.reads.profile(scope);
  const keeps = tied.some(([{ row }]) => row.origin) ? await whatTheyKeep(engine, scope, caller) : undefined;
  const relatives: Relative[] = [];
  for (const [{ ref, queue, scope: within, node, place, row }, linkedBy] of tied) {
    const reader = await engine.schemas.reader(profile, queue, [row.preview?.body]);
    const masked = createMasker(profile.masking).row({ ...row, preview: null });
    const shown = new Redactor(profile, queue, reader).row({ ...masked, preview: row.preview }, ref);
    const kept = row.origin ? keeps?.get(queue) : undefined;
    const waiting = kept
      ? ({ 'dead letters': 'dead letter', 'expired messages': 'expired' } as const)[kept]
      : 'waiting';
    const state = place === 'waiting' ? waiting : place === 'in-flight' ? 'in flight' : place;
    relatives.push({ queue, scope: within, node, state, linkedBy, row: shown });
  }
  const timeOf = ({ row }: Relative) => row.timestamp || Number.MAX_SAFE_INTEGER;
  return relatives.sort((a, b) => timeOf(a) - timeOf(b));
}

/** An origin alone proves no failure: a message that was moved or diverted has one too. */
async function whatTheyKeep({ reads }: Engine, scope: Scope, caller: Caller) {
  const { queues } = await reads.snapshots.read(scope, caller, recentMs);
  return new Map(queues.map(({ name, keeps }) => [name, keeps]));
}
