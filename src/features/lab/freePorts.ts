import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

/**
 * Distinct loopback ports that were free a moment ago. They lie below those that the system hands out, any of which an
 * outgoing connection could take while a broker is still starting.
 */
export async function freePorts(count: number): Promise<number[]> {
  const ports = new Set<number>();
  for (let taken = 0; ports.size < count;) {
    const port = randomInt(12_000, 32_000);
    const server = net.createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      ports.add(port);
    } catch (error) {
      if (++taken > 100) throw error;
    }
  }
  return [...ports];
}
