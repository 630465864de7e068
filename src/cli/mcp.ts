import { once } from 'node:events';
import { toQueuescopeError } from '../base/errors';
import { runTool, tools } from '../features/assistant';
import { untilStopped, type OwnCommand } from './ownCommand';
import { status } from './status';

export const mcp: OwnCommand = {
  name: 'mcp',
  description: 'Serves the read-only tools for language models over standard input and output.',
  arguments: {},
  async run({ engine, terminal, flags }, _args, { version }) {
    const [{ McpServer }, { StdioServerTransport }] = await Promise.all([
      import('@modelcontextprotocol/sdk/server/mcp.js'),
      import('@modelcontextprotocol/sdk/server/stdio.js'),
    ]);
    const { registry, connectionFiles } = engine;
    /** As with lenses, a production broker is never the one that is taken for granted. */
    const usual = () => {
      if (flags.connection !== undefined) return registry.byName(flags.connection);
      const [only, second] = registry.list();
      return second || only?.production ? undefined : only;
    };
    usual();

    const server = new McpServer({ name: 'queuescope', version });
    const calls = new Set<Promise<unknown>>();
    for (const tool of tools) {
      const { title, modelDescription: description, input: inputSchema } = tool;
      const answer = async (input: unknown, signal: AbortSignal) => {
        try {
          // A rule that was tightened since the start holds at once, as it does in the editor.
          await connectionFiles.load();
          const text = await runTool(engine, tool, input, { usual: usual(), signal });
          return { content: [{ type: 'text' as const, text }] };
        } catch (error) {
          return { content: [{ type: 'text' as const, text: toQueuescopeError(error).message }], isError: true };
        }
      };
      const declaration = { title, description, inputSchema, annotations: { readOnlyHint: true } };
      server.registerTool(`queuescope_${tool.name}`, declaration, (input, { signal }) => {
        const call = answer(input, AbortSignal.any([signal, terminal.signal]));
        calls.add(call);
        return call.finally(() => calls.delete(call));
      });
    }
    await server.connect(new StdioServerTransport());
    await Promise.race([once(process.stdin, 'end'), untilStopped(terminal.signal)]);
    // What was asked before the input ended is still answered.
    await new Promise(setImmediate);
    await Promise.all(calls);
    process.stdin.destroy();
    return status.done;
  },
};
