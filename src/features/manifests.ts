import { manifest as admin } from './admin/manifest';
import { manifest as browse } from './browse/manifest';
import { manifest as diagnosis } from './diagnosis/manifest';
import { manifest as inactive } from './inactive/manifest';
import { manifest as jobs } from './jobs/manifest';
import { manifest as repair } from './repair/manifest';
import { manifest as search } from './search/manifest';
import { manifest as send } from './send/manifest';
import { manifest as tail } from './tail/manifest';
import { manifest as watches } from './watches/manifest';

export const manifests = [browse, diagnosis, watches, repair, admin, inactive, send, jobs, search, tail];
