/** The lists that a command and the page that it opens both need. */
import type { Caller } from '../../engine/host';
import { once } from '../../engine/reads/once';
import type { Writes } from '../../engine/writes/compose';

export const readJobs = ({ jobs }: Writes, caller: Caller) => once(caller, ['jobs'], () => jobs.list());

export const readCopies = ({ copies }: Writes, caller: Caller) => once(caller, ['copies'], () => copies.list());
