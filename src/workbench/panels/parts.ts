import type { ConnectionProfile } from '../../model/connection/profile';
import { isKind, toQueuescopeError, type ErrorKind } from '../../base/errors';
import type { Badge, Route, Tone } from '../../model/view/cells';
import type { Button, Block, Tab } from '../../model/panel/view';
import type { Drawing } from './page';
import type { Offered, TabOf } from './slots';

export type { TabOf };

/** Pieces that many pages are made of. */

export const banner = (tone: Tone, text: string, actions?: Button[]): Block => ({
  type: 'banner',
  tone,
  text,
  actions,
});

export const note = (text: string): Block => ({ type: 'note', text });

export function profileBadges({ environment, production, policy }: ConnectionProfile): Badge[] {
  const look = production ? ({ tone: 'warning', icon: 'shield' } as const) : ({ tone: 'muted' } as const);
  const badges: Badge[] = environment === null ? [] : [{ label: environment, ...look }];
  if (policy === 'read-only') badges.push({ label: 'Read-only', tone: 'muted', icon: 'lock' });
  return badges;
}

const failureIcons: Partial<Record<ErrorKind, string>> = {
  policy: 'lock',
  'not-permitted': 'lock',
  login: 'key',
  'not-found': 'question',
  unsupported: 'circle-slash',
  cancelled: 'debug-stop',
};

/** Another try would get the same answer. */
const lasting: ErrorKind[] = ['policy', 'not-found', 'unsupported', 'invalid-input'];

/** `ways` are further buttons that lead on from it. */
export function failureBlock(failure: unknown, page: Drawing, ways: Button[] = []): Block {
  const error = toQueuescopeError(failure);
  page.showsFailure(error);
  const icon = failureIcons[error.kind];
  const actions = [...(lasting.includes(error.kind) ? [] : [page.remedy(error)]), ...ways];
  const tone = icon ? undefined : 'error';
  return { type: 'state', icon: icon ?? 'error', tone, title: error.problem, text: error.nextStep, actions };
}

/** Draws one part of a page, and in its place the reason where it cannot be read. */
export async function attempt(page: Drawing, draw: () => Promise<Block[]>): Promise<Block[]> {
  try {
    return await draw();
  } catch (error) {
    if (isKind(error, 'cancelled', 'internal')) throw error;
    return [failureBlock(error, page)];
  }
}

export function refusalNote({ refusal }: Offered): Block[] {
  return refusal === undefined ? [] : [{ type: 'note', text: refusal }];
}

/** For places with room for one button only. */
export function inMenu(actions: readonly Button[]): Button[] {
  return actions.map((action) => ({ ...action, look: 'menu' }));
}

/** The tab strip, and the content of the tab that the route names, or else of the usual or first one. */
export async function tabbed(
  page: Drawing,
  list: readonly (TabOf | false)[],
  usual?: string,
): Promise<{ tabs: Tab[]; blocks: Block[] }> {
  const present = list.filter((tab) => tab !== false);
  const shown = present.find(({ id }) => id === (page.route.tab ?? usual)) ?? present[0];
  const link = (tab: string): Route => ({ ...page.route, tab });
  const blocks = shown ? await attempt(page, () => shown.draw()) : [];
  const rows = shown?.countsRows ? blocks.find((block) => block.type === 'table')?.rows.length : undefined;
  const tabs = present.map(({ id, label, count }) => {
    const current = id === shown?.id;
    return { label, count: current ? (rows ?? count) : count, link: link(id), current };
  });
  return { tabs, blocks };
}
