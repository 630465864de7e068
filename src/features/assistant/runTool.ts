import * as z from 'zod';
import { invalid } from '../../base/errors';
import { listOf } from '../../base/text';
import type { EngineWithApi } from '../../engine/commands/api';
import type { ConnectionProfile } from '../../model/connection/profile';
import type { Tool } from './tools';

/** Gives the tool's answer as JSON. It runs a read command, so the access rules hold for it too, and it never asks. */
export async function runTool(
  { api, registry }: EngineWithApi,
  tool: Tool,
  given: unknown,
  { usual, signal }: { usual: ConnectionProfile | undefined; signal: AbortSignal },
): Promise<string> {
  const input = tool.input.safeParse(given ?? {});
  if (!input.success) throw invalid(z.prettifyError(input.error));
  const profile = typeof input.data.connection === 'string' ? registry.byName(input.data.connection) : usual;
  if (!profile) {
    const names = registry.list().map(({ name }) => name);
    if (names.length === 0) throw invalid('There is no connection yet.', { suggests: 'addConnection' });
    throw invalid(`The argument "connection" is missing. The connections are ${listOf(names, 20)}.`);
  }
  const args = { ...(tool.arguments?.(input.data) ?? input.data), connectionId: profile.id, quiet: true };
  const result = await api.run(tool.name, args, { signal, interactive: false });
  return JSON.stringify({
    connection: profile.name,
    environment: profile.environment,
    ...tool.answer(result, input.data),
  });
}
