import { unsupported, type QueuescopeError } from '../../base/errors';

/** Why a write cannot be made: a sentence where it is not supported, or an error of another kind. */
export type Unavailable = string | QueuescopeError;

export const errorOf = (why: Unavailable): QueuescopeError => (typeof why === 'string' ? unsupported(why) : why);
export const sentenceOf = (why: Unavailable | null | undefined): string => (why ? errorOf(why).message : '');
