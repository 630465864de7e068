import type { Connection } from './merge';
import type { KeyPath } from './mistakes';
import { hasVariable } from './variables';

export interface BrokerUrlKey {
  source: keyof Connection['declared'];
  key: KeyPath;
}

/**
 * Where a node's `brokerUrl` is to be written: beside the `managementUrl` that is in effect for it. There is no such
 * place for the lab, nor beside a variable, which may lead to another broker tomorrow or for someone else.
 */
export function brokerUrlKey({ nodes, declared }: Connection, node: string | null): BrokerUrlKey | undefined {
  const address = nodes.find(({ name }) => name === node)?.managementUrl;
  if (!address || hasVariable(address)) return undefined;
  for (const source of ['personal', 'shared'] as const) {
    const entry = declared[source]?.entry;
    const index = entry?.nodes?.findIndex(({ managementUrl }) => managementUrl === address) ?? -1;
    if (index >= 0) return { source, key: ['nodes', index, 'brokerUrl'] };
    if (entry?.managementUrl === address) return { source, key: ['brokerUrl'] };
  }
  return undefined;
}
