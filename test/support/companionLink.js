import { once } from 'node:events';
import net from 'node:net';
import { createInterface } from 'node:readline';

/** The test's end of the line to the companion extension. Calls go to the window that connected last. */
export async function listenForCompanion() {
  const pending = new Map();
  let latest;
  let nextId = 0;
  const server = net.createServer((socket) => {
    latest = socket.unref();
    const lines = createInterface({ input: socket }).on('error', () => undefined);
    lines.on('line', (line) => {
      const { id, value, error } = JSON.parse(line);
      if (error) pending.get(id).reject(Object.assign(new Error(error.message), error));
      else pending.get(id).resolve(value);
      pending.delete(id);
    });
    socket.on('close', () => {
      for (const call of pending.values())
        if (call.socket === socket) call.reject(new Error('The extension host ended.'));
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    port: server.address().port,
    nextWindow: () => once(server, 'connection', { signal: AbortSignal.timeout(180_000) }),
    call(work, args) {
      const result = new Promise((resolve, reject) => {
        pending.set(++nextId, { resolve, reject, socket: latest });
        latest.write(`${JSON.stringify({ id: nextId, source: String(work), args })}\n`);
      });
      // A test may answer a prompt first and await the result later.
      result.catch(() => undefined);
      return result;
    },
  };
}
