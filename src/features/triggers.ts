import { trigger as code } from './code/ui/trigger';
import { trigger as connections } from './connections/ui/trigger';
import { trigger as inactive } from './inactive/ui/trigger';
import { trigger as jobs } from './jobs/ui/trigger';
import { trigger as send } from './send/ui/trigger';
import { trigger as watches } from './watches/ui/trigger';

/** Every feature that has work to do with no click. */
export const triggers = [connections, watches, jobs, send, inactive, code];
