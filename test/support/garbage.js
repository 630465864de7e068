import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

setFlagsFromString('--expose-gc');

/** A full collection, for tests of what stays in memory. */
export const collectGarbage = runInNewContext('gc');
