import type { RoutingType } from '../../model/topology';
import { anyPartMatches, isPattern } from '../../model/forecast/wildcards';

export type DestinationType = 'Queue' | 'Topic';

export interface Destination {
  type: DestinationType;
  name: string;
}

export const routingTypeOf = ({ type }: Destination): RoutingType => (type === 'Queue' ? 'anycast' : 'multicast');

const escapes: Record<string, string> = { '=': '&amp;', '*': '&ast;', '?': '&qe;' };

/**
 * As the broker writes a name into an object name. Two names can come out alike, and only the first then has an
 * MBean, so whoever uses the result must compare the MBean's own `Name`.
 */
export function encodeName(name: string): string {
  return name.replace(/[:,'"=*?\n]/g, (character) => escapes[character] ?? '_');
}

export function isAdvisory(topic: string): boolean {
  return /^ActiveMQ\.(Advisory\.|Scheduler\.Management$)/.test(topic);
}

/** The names that the stock dead-letter strategies, and their usual settings, give. */
export function looksLikeDeadLetters(queue: string): boolean {
  return /(^|\.)DLQ(\.|$)/.test(queue);
}

/** Whether a consumer that asked for `asked` is attached to this destination. */
export function covers(asked: string, name: string): boolean {
  return asked === name || anyPartMatches(asked, name);
}

/** Why the broker would take this name for another destination, or for several, wherever it is passed as text. */
export function nameProblem(name: string): string | null {
  if (name.includes(',')) return 'the broker reads a comma as a list of destinations';
  if (name.includes('?')) return 'the broker reads what follows a question mark as options';
  if (name.includes('://')) return 'the broker reads what comes before "://" as a type of destination';
  if (isPattern(name)) return 'the broker reads "*" and ">" as wildcards';
  return /^[\0- ]|[\0- ]$|\n/.test(name) ? 'the broker drops spaces at its ends, and cannot manage a line break' : null;
}
