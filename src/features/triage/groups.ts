/** Turns a pile into its groups: by cause where messages tell one, and else by origin, death and marker. */
import type { Death } from '../../model/capabilities/scanning';
import type { Call } from '../../model/failure/trace';
import type { Healthy } from './healthy';
import { callKey, isOverflow, type Kind } from './kinds';
import type { Location } from './locations';
import { findMarkers } from './markers';
import type { Pile } from './pile';
import type { Sign } from './signs';
import { widened } from './wording';

/** What a group without a cause was compared with. */
export interface Comparison extends Omit<Healthy, 'table'> {
  /** How many of the healthy ones have its marker. */
  withMarker: number;
  /** How many dead letters share its origin and its death. */
  peers: number;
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
  const ofKinds = pile.kinds.map((own, number) => {
    const kind = pile.kinds[own.joins ?? number] ?? own;
    // Outside the workspace, the first frame of no known library has to do.
    const call = kind.calls.find(locate) ?? kind.calls[0] ?? null;
    const isMixed = isOverflow(number);
    const signature = JSON.stringify(['cause', isMixed, kind.exception, call ? callKey(call) : kind.template]);
    const group = groupFor(signature, { cause: { ...kind, call, location: call && locate(call), isMixed } });
    if (group.cause) {
      const { pattern, sample } = group.cause;
      group.cause.pattern = widened(pattern, own.pattern);
      group.cause.sample = { ...sample, keys: [...new Set([...sample.keys, ...own.sample.keys])] };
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
  if (!messages.some((message) => pile.traits.wasRead(message)))
    return [
      { ...group, comparison: 'They could not be read in full, so they were not compared with healthy messages.' },
    ];
  const isResent = messages.some((message) => pile.fates[pile.fateOf[message] ?? 0]?.property !== undefined);
  const found = await findMarkers({ table: pile.traits, messages, isResent }, table, signal);
  const comparisonOf = (withMarker: number) => ({ ...healthy, withMarker, peers: messages.length });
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
