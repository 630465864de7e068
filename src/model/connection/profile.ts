import type { BodyRule } from '../body/hints';
import type { BrokerKind } from './endpoint';

/** From the loosest to the strictest. */
export const policies = ['open', 'guarded', 'read-only', 'disabled'] as const;
export type Policy = (typeof policies)[number];

export const accessFlags = ['browse', 'payload', 'content', 'send', 'resubmit', 'move', 'delete', 'manage'] as const;
export type AccessFlag = (typeof accessFlags)[number];

export interface AccessRule {
  queues: string;
  allow: AccessFlag[];
}

export type MaskingRule = { property: string } | { pattern: string };

/** A connection as the rest of the product sees it: shared and personal entries merged, and no secret. */
export interface ConnectionProfile {
  /** Unique among the loaded connections, and the same after a reload. */
  id: string;
  name: string;
  kind: BrokerKind;
  source: 'shared' | 'personal' | 'lab';
  /** The workspace folder whose file declares it. */
  folder: { name: string; path: string } | null;
  /** Where it leads, for display. */
  location: string;
  environment: string | null;
  production: boolean;
  /** The strictest that applies; `readOnly: true` counts as `read-only`. */
  policy: Policy;
  /** The mistake in its settings for which its policy is `disabled`. */
  problem?: string;
  requireChangeReference: boolean;
  /** One list for each entry that restricts this connection. Every list must allow a flag. */
  access: AccessRule[][];
  masking: MaskingRule[];
  /** A masking rule could not be read, for which `access` withholds all content. */
  maskingFault?: boolean;
  /** How to read the bodies of its queues. The first rule that matches a queue decides. */
  bodies: BodyRule[];
  /** Seconds between automatic refreshes, with 0 for none. */
  refreshSeconds: number;
  /** The names of its nodes, or none for a single broker. */
  nodes: string[];
}
