import type { ConnectionProfile } from '../../core/connection/profile';
import { createMasker } from '../../core/masking/masker';
import type { Consumer } from '../../core/topology';
import { visibilityOf } from './shown';

/** For display: a selector may quote what the messages are masked for. Diagnosis needs it as it is, to count matches. */
export function shownConsumers(profile: ConnectionProfile, consumers: readonly Consumer[]): Consumer[] {
  const masker = createMasker(profile.masking);
  return consumers.map((consumer) =>
    consumer.selector === null || visibilityOf(profile, consumer.queue) === 'exact'
      ? consumer
      : { ...consumer, selector: masker.text(consumer.selector) },
  );
}
