const { createHook } = require('node:async_hooks');
const net = require('node:net');
const { createInterface } = require('node:readline');
const vscode = require('vscode');

/** For a benchmark: counts the timers that Queuescope's code sets. The companion is active before Queuescope is. */
function countTimers() {
  globalThis.queuescopeTimers = 0;
  const init = (_id, type) => {
    if (type !== 'Timeout') return;
    // The editor sets timers of its own to send each call of its API, so only the nearest caller counts.
    const frames = new Error().stack.split('\n').slice(2);
    const caller = frames.find((frame) => !/[( ]node:|<anonymous>/.test(frame));
    if (/queuescope[^/\\]*[/\\]dist[/\\]/.test(caller)) globalThis.queuescopeTimers++;
  };
  createHook({ init }).enable();
}

/** Dials the test process, and runs each function that it sends. */
exports.activate = () => {
  if (process.env.QUEUESCOPE_COUNT_TIMERS) countTimers();
  const socket = net.connect(Number(process.env.QUEUESCOPE_COMPANION_PORT), '127.0.0.1');
  const lines = createInterface({ input: socket }).on('error', () => undefined);
  lines.on('line', async (line) => {
    const { id, source, args } = JSON.parse(line);
    try {
      // tsx wraps each named function in a call to __name.
      const value = await new Function('__name', `return ${source}`)((work) => work)(vscode, ...args);
      socket.write(`${JSON.stringify({ id, value })}\n`);
    } catch (error) {
      socket.write(
        `${JSON.stringify({ id, error: { message: error?.message ?? String(error), kind: error?.kind } })}\n`,
      );
    }
  });
};
