/** What a following starts from: a message, or a term. */
import { invalid, isKind, settle } from '../../base/errors';
import { allows } from '../../model/connection/access';
import { createMasker } from '../../model/masking/masker';
import { isBodyCut, type MessageRow } from '../../model/message/message';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import { homeOf, type MessagePlace } from '../../engine/reads/refs';
import type { Scope } from '../../engine/reads/scope';
import { type Link, LinkReader, linksOfTerm } from '../search';

export type From = { term: string } | { queue: string; ref: string };

export interface Start {
  links: Link[];
  message?: {
    ref: string;
    queue: string;
    scope?: string;
    node: string | null;
    place: MessagePlace | 'gone';
    row: MessageRow;
  };
  /** Why some of its links may be missing. */
  gap?: string;
}

export async function startOf(engine: Engine, scope: Scope, from: From, caller: Caller): Promise<Start> {
  const profile = engine.reads.profile(scope);
  if ('term' in from) {
    if (createMasker(profile.masking).text(from.term) === from.term) return { links: linksOfTerm(from.term) };
    throw invalid('Masking hides this term, and a masked value links nothing.', 'Search for it, and follow a hit.');
  }
  const { queue, ref } = from;
  const { messages } = engine.reads;
  await messages.row(scope, queue, ref);
  const listed = engine.refs.resolve(ref, scope.connection, queue);
  const opens = listed.place === 'waiting' && allows(profile, queue, 'payload');
  const opened = opens ? await settle(messages.open(homeOf(listed, scope), queue, ref, caller)) : undefined;
  if (opened?.ok === false && isKind(opened.error, 'cancelled')) throw opened.error;
  const failure = opened?.ok === false ? opened.error : undefined;
  const whole = opened?.ok ? opened.value : undefined;
  const row = { ...listed.row, brokerId: listed.row.brokerId || (whole?.row.brokerId ?? '') };
  const message = { ...row, body: row.preview?.body ?? { kind: 'none' as const }, ...whole?.message };
  const cut = whole ? isBodyCut(whole.message) : row.preview?.cut !== false;
  const reader = await engine.schemas.reader(profile, queue, [message.body]);
  let lacksKeys = false;
  const decode = () => ((lacksKeys = cut), reader.read(message, { cut }));
  const links = new LinkReader(profile, queue, reader).read(message, decode);
  const place = failure?.kind === 'not-found' ? 'gone' : listed.place;
  return {
    links,
    message: { ref, queue, scope: listed.scope, node: listed.node, place, row },
    gap: lacksKeys
      ? 'The body of this message could not be read whole, so the keys in it were not followed.'
      : undefined,
  };
}
