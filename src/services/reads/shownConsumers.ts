import type { ConnectionProfile } from '../../core/connection/profile';
import { createMasker } from '../../core/masking/masker';
import type { Consumer } from '../../core/topology';
import { visibilityOf } from './shown';

/** For display: a selector may quote what the messages are masked for. Diagnosis needs it as it is, to count matches. */
export function shownSelector(profile: ConnectionProfile, queue: string, selector: string | null): string | null {
  if (selector === null || visibilityOf(profile, queue) === 'exact') return selector;
  return createMasker(profile.masking).text(selector);
}

export function shownConsumers(profile: ConnectionProfile, consumers: readonly Consumer[]): Consumer[] {
  return consumers.map((each) => ({ ...each, selector: shownSelector(profile, each.queue, each.selector) }));
}
