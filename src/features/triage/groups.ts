/** Turns a pile into its groups: by cause where messages tell one, and else by origin, death and marker. */
import { groupBy } from '../../base/groupBy';
import type { Death } from '../../model/capabilities/scanning';
import type { Call } from '../../model/failure/trace';
import type { Healthy } from './healthy';
import { callKey, isOverflow, type Kind } from './kinds';
import type { Location } from './locations';
import { findMarkers } from './markers';
import type { Pile } from './pile';
import type { Sign } from './signs';
import { piecesOf, textOf, widened } from './wording';

/** What a group without a cause was compared with. */
export interface Comparison extends Omit<Healthy, 'table'> {
  /** How many of the healthy ones have its marker. */
  withMarker: number;
  /** How many dead letters share its origin and its death. */
  peers: number;
  /** How many of those could not be compared. */
  unread: number;
}

export interface Group {
  /** The same for the same failure at another look. It is content. */
  signature: string;
  messages: number[];
  cause?: Kind & { call: Call | null; location: Location | null; isMixed: boolean };
  /** The rest is for a group without a cause. `peerSignature` is that of all with its origin and death. */
  peerSignature?: string;
  how?: Death['how'];
  marker?: Sign;
  /** Or why there was none. */
  comparison?: Comparison | string;
}

const leastForNames = 12;

/**
 * Texts that differ in a word are one failure where that word is a name: there are many of them, or none repeats. One
 * that is far more common than the others still stands alone. Gives the shared template of each kind that is joined.
 */
function joinedTemplates({ kinds, kindOf }: Pile): Map<Kind, string> {
  const counts = new Int32Array(kinds.length);
  for (const kind of kindOf) if (kind >= 0) counts[kind] = (counts[kind] ?? 0) + 1;
  const counted = kinds.flatMap((kind, number) =>
    kind.family === undefined ? [] : { kind, count: counts[number] ?? 0 },
  );
  const joined = new Map<Kind, string>();
  for (const family of groupBy(counted, ({ kind }) => kind.family).values()) {
    const usual = family.map(({ count }) => count).sort((a, b) => a - b)[family.length >> 1] ?? 0;
    if (family.length < (usual === 1 ? 3 : leastForNames)) continue;
    const names = family.filter(({ kind, count }) => kind.takesRest || count < Math.max(20, 10 * usual));
    const template = textOf(names.map(({ kind }) => piecesOf(kind.template)).reduce(widened));
    for (const { kind } of names) joined.set(kind, template);
  }
  return joined;
}

/** `origins` has the name for each of the pile's fates. */
export function groupsOf(
  pile: Pile,
  origins: readonly (string | null)[],
  locate: (call: Call) => Location | null,
): Group[] {
  const groups = new Map<string, Group>();
  const groupFor = (signature: string, rest: Partial<Group>) => {
    const group = groups.get(signature) ?? { signature, messages: [], ...rest };
    groups.set(signature, group);
    return group;
  };
  const joined = joinedTemplates(pile);
  const ofKinds = pile.kinds.map((kind, number) => {
    // Outside the workspace, the first frame of no known library has to do.
    const call = kind.calls.find(locate) ?? kind.calls[0] ?? null;
    const isMixed = isOverflow(number);
    const signature = JSON.stringify([
      'cause',
      isMixed,
      kind.exception,
      call ? callKey(call) : (joined.get(kind) ?? kind.template),
    ]);
    const group = groupFor(signature, { cause: { ...kind, call, location: call && locate(call), isMixed } });
    if (group.cause) {
      const { pattern, sample } = group.cause;
      group.cause.pattern = widened(pattern, kind.pattern);
      group.cause.sample = { ...sample, keys: [...new Set([...sample.keys, ...kind.sample.keys])] };
    }
    return group;
  });
  const ofFates = pile.fates.map(({ how }, number) => {
    const signature = JSON.stringify(['fate', origins[number], how]);
    return groupFor(signature, { how, peerSignature: signature });
  });
  pile.kindOf.forEach((kind, message) =>
    (kind < 0 ? ofFates[pile.fateOf[message] ?? 0] : ofKinds[kind])?.messages.push(message),
  );
  return [...groups.values()].filter(({ messages }) => messages.length > 0);
}

/** One group for each marker, and one for the messages that have none. */
export async function splitByMarkers(
  pile: Pile,
  group: Group,
  { table, ...healthy }: Healthy,
  signal: AbortSignal,
): Promise<Group[]> {
  const { messages } = group;
  const unread = messages.reduce((sum, message) => sum + Number(!pile.traits.wasRead(message)), 0);
  if (unread === messages.length)
    return [
      { ...group, comparison: 'They could not be read in full, so they were not compared with healthy messages.' },
    ];
  const isResent = messages.some((message) => pile.fates[pile.fateOf[message] ?? 0]?.property !== undefined);
  const found = await findMarkers({ table: pile.traits, messages, isResent }, table, signal);
  const comparisonOf = (withMarker: number) => ({ ...healthy, withMarker, peers: messages.length, unread });
  const marked = new Set(found.flatMap((each) => each.messages));
  const rest = { ...group, messages: messages.filter((message) => !marked.has(message)), comparison: comparisonOf(0) };
  const parts = found.map(({ marker, messages, healthyWith }) => {
    // A bound moves with the healthy messages.
    const value = marker.relation === 'equal' || marker.relation === 'type' ? marker.value : null;
    const signature = JSON.stringify([group.signature, marker.field, marker.relation, value]);
    return { ...group, signature, messages, marker, comparison: comparisonOf(healthyWith) };
  });
  return rest.messages.length > 0 ? [...parts, rest] : parts;
}
