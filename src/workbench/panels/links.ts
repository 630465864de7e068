import type { ScreenLink } from '../../model/routing/link';
import type { Route } from '../../model/view/cells';

const tabNames = {
  overview: 'Queue',
  messages: 'Messages',
  scheduled: 'Scheduled',
  'in-flight': 'In Flight',
  groups: 'Groups',
};

/** The page that shows what a finding or a branch is about, and its name on a button. */
export function destinationOf(link: ScreenLink): { route: Route; name: string } {
  switch (link.screen) {
    case 'overview':
      return { route: { page: 'broker' }, name: 'Resources' };
    case 'address':
      return { route: { page: 'address', address: link.address }, name: 'Address' };
    case 'diverts':
      return { route: { page: 'address', address: link.address }, name: 'Diverts' };
    case 'consumers':
      return { route: { page: 'queue', queue: link.queue, scope: link.scope, tab: 'consumers' }, name: 'Consumers' };
    case 'queue': {
      const { queue, scope, tab } = link;
      return { route: { page: 'queue', queue, scope, tab }, name: tabNames[tab] };
    }
  }
}
