import { toQueuescopeError } from '../../base/errors';
import type { ConnectionProfile } from '../../model/connection/profile';
import type { Block, PageView } from '../../model/panel/view';
import type { Route } from '../../model/view/cells';
import type { Drawing, Page } from './page';
import { banner, failureBlock, profileBadges } from './parts';

/** What a panel puts round a page, or in its place. */

/** Every page of a connection names it, and says whether it is production. */
export function located(view: PageView, route: Route, profile: ConnectionProfile | undefined): PageView {
  if (!profile) return view;
  const label = route.node === undefined ? profile.name : `${profile.name} (${route.node})`;
  return {
    ...view,
    title: view.title || label,
    crumbs: [...(route.page === 'broker' ? [] : [{ label, link: { page: 'broker' } }]), ...(view.crumbs ?? [])],
    badges: [...(view.badges ?? []), ...profileBadges(profile)],
  };
}

export function readingView(page: Page, route: Route): PageView {
  return {
    ...page.heading(route),
    blocks: [{ type: 'state', icon: 'loading codicon-modifier-spin', title: 'Reading…' }],
  };
}

/** The one mark of a page whose figures could not be read again. */
export function staleBanner(failure: unknown, drawing: Drawing): Block {
  const error = toQueuescopeError(failure);
  return banner('warning', `This is out of date. ${error.problem}`, [
    { ...drawing.remedy(error), hint: error.nextStep },
  ]);
}

/**
 * A page that could not be read is no dead end. It keeps the tabs of `sibling`, which is another of its tabs as it was
 * last read, and a message leads to where it was listed.
 */
export function failureView(page: Page, error: unknown, drawing: Drawing, sibling: PageView | undefined): PageView {
  const { ref, queue, address, scope, tab } = drawing.route;
  const list: Route = queue === undefined ? { page: 'address', address } : { page: 'queue', queue, scope };
  const name = ref === undefined ? undefined : (queue ?? address);
  const ways = name === undefined ? [] : [drawing.action({ label: `Open ${name}` }, () => drawing.go(list))];
  return {
    ...page.heading(drawing.route),
    crumbs: name === undefined ? sibling?.crumbs : [{ label: name, link: list }],
    tabs: sibling?.tabs?.map((each) => ({ ...each, current: each.link.tab === tab })),
    blocks: [failureBlock(error, drawing, ways)],
  };
}
