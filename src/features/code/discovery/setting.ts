import { invalid, type QueuescopeError } from '../../../base/errors';
import type { FileLine } from '../../../model/connection/foundBroker';

/** One key of an application's configuration, as it is written: its placeholders are not yet filled. */
export interface Setting extends FileLine {
  key: string;
  value: string;
  /** The profiles under which it holds, or none where it always does. */
  profiles: string[];
}

/** It names the line and never quotes it, since the line may hold a password. */
export function unparsable(format: string, line: number): QueuescopeError {
  return invalid(`Line ${line + 1} is not valid ${format}.`);
}

/** One spelling for `spring.artemis.broker-url`, `spring.artemis.brokerUrl` and `SPRING_ARTEMIS_BROKER_URL`. */
export function relaxed(key: string): string {
  return key.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** Spring names the profiles of a whole document in one of its keys, and Quarkus those of a key in its `%prefix`. */
export function withProfiles(document: Setting[]): Setting[] {
  const activation = /^spring\.(config\.activate\.on-?profile|profiles)(\[\d+\])?$/i;
  const named = document.filter(({ key }) => activation.test(key)).flatMap(({ value }) => value.split(/[,|&]/));
  const wanted = named.map((name) => name.replace(/[\s()]/g, '')).filter(Boolean);
  // A document for "!prod" holds by default.
  const profiles = wanted.filter((name) => !name.startsWith('!'));
  return document.map((setting) => {
    const [, own, key] = /^%([^.]+)\.(.+)$/.exec(setting.key) ?? [];
    return own && key ? { ...setting, key, profiles: own.split(',') } : { ...setting, profiles };
  });
}
