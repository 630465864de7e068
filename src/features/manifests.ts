import { manifest as admin } from './admin/manifest';
import { manifest as assistant } from './assistant/manifest';
import { manifest as audit } from './audit/manifest';
import { manifest as bodies } from './bodies/manifest';
import { manifest as browse } from './browse/manifest';
import { manifest as code } from './code/manifest';
import { manifest as connections } from './connections/manifest';
import { manifest as diagnosis } from './diagnosis/manifest';
import { manifest as fetch } from './fetch/manifest';
import { manifest as follow } from './follow/manifest';
import { manifest as inactive } from './inactive/manifest';
import { manifest as jobs } from './jobs/manifest';
import { manifest as lab } from './lab/manifest';
import { manifest as repair } from './repair/manifest';
import { manifest as search } from './search/manifest';
import { manifest as send } from './send/manifest';
import { manifest as tail } from './tail/manifest';
import { manifest as triage } from './triage/manifest';
import { manifest as watches } from './watches/manifest';

/** Every feature. Views, and the texts of an empty view, show in this order. */
export const manifests = [
  code,
  connections,
  browse,
  bodies,
  diagnosis,
  triage,
  search,
  follow,
  tail,
  watches,
  repair,
  fetch,
  send,
  admin,
  inactive,
  jobs,
  audit,
  assistant,
  lab,
] as const;

declare module '../engine/manifest' {
  interface Installed {
    manifests: typeof manifests;
  }
}
