import type { Outlet } from '../model/capabilities/sending';
import { settle } from '../base/errors';
import { inBatches } from '../transport/sendPacing';

/**
 * One sender for messages that need different transports. They stay in order, and each transport is opened on first
 * use.
 */
export function outletByWay<Way>(
  wayOf: (message: Uint8Array) => Way,
  open: (way: Way, signal: AbortSignal) => Promise<Outlet>,
): Outlet {
  const outlets = new Map<Way, Outlet>();
  return {
    send(messages, signal) {
      const ways = messages.map(wayOf);
      return inBatches(messages, signal, async (from) => {
        const way = ways[from] as Way;
        let end = from + 1;
        while (end < ways.length && ways[end] === way) end++;
        const outlet = await settle(Promise.resolve(outlets.get(way) ?? open(way, signal)));
        if (!outlet.ok) return { outcomes: [], failure: outlet.error };
        outlets.set(way, outlet.value);
        return outlet.value.send(messages.slice(from, end), signal);
      });
    },
    async close() {
      await Promise.all([...outlets.values()].map((outlet) => outlet.close()));
    },
  };
}
