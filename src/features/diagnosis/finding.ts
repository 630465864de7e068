import type { ScreenLink } from '../../model/routing/link';
import type { Completeness } from '../../model/coverage';
import type { Remedy } from '../../engine/writes/remedy';

/** It holds no group id and no property value, so anyone who may see the queue may read it. */
export interface Finding {
  /** The code of the rule that found it. Programs read it, so it never changes. */
  code: string;
  severity: 'problem' | 'note';
  /** The name of the address, queue or divert that it is about. */
  subject: string;
  /** One plain sentence, with its evidence. */
  message: string;
  /** How to read the counter that it rests on. */
  caveat?: string;
  /** What it rests on, by name. Their filters and selectors quote values, so only `findingEvidence` shows those. */
  rests?: { consumer: string } | { filterOf: string } | { divert: string };
  /** The node where it holds, on a connection that has several. */
  node: string | null;
  link: ScreenLink;
  remedy: Remedy | null;
}

/** The queue that holds the dead letters of a finding, and the one that they came `from` where it is about that. */
export function deadLettersOf({
  code,
  link,
  node,
}: Finding): { queue: string; from?: string; node: string | null } | undefined {
  const isHeld = code === 'dead-lettered' && link.screen === 'queue' && link.tab === 'messages';
  return isHeld ? { queue: link.queue, from: link.from?.name, node } : undefined;
}

export type DiagnosisTarget = { address: string } | { queue: string };

/** It is not complete where a read failed or a node was not read. What a broker's version never tells does not count. */
export interface DiagnosisReport extends Completeness {
  target: DiagnosisTarget;
  /** Likeliest first. */
  findings: Finding[];
  /** No finding is a problem, and the answer is complete. */
  healthy: boolean;
  /** The answer in one sentence. */
  summary: string;
  /** One sentence for each thing that could not be checked. */
  unchecked: string[];
  /** Those of the findings. */
  caveats: string[];
  /** The nodes that were read, on a connection that has several. */
  nodes: string[];
}
