import * as vscode from 'vscode';
import * as z from 'zod';
import { invalid } from '../../../base/errors';
import { listOf } from '../../../base/text';
import { noConnection } from '../../../workbench/commands/pickers';
import { tools, type Tool } from '../tools';
import { sharedLensConnection } from '../../../workbench/lensConnection';
import type { Workbench } from '../../../workbench/workbench';

/** The tools for language models. They run read commands, so the access rules hold for them too, and they never ask. */
export function register(workbench: Workbench): void {
  const { api, registry } = workbench.engine;
  const lenses = workbench.get(sharedLensConnection);
  const connectionFor = (name: unknown) => {
    const profile = typeof name === 'string' ? registry.byName(name) : lenses.profile;
    if (profile) return profile;
    const names = registry.list().map((each) => each.name);
    if (names.length === 0) throw noConnection();
    throw invalid(`The argument "connection" is missing. The connections are ${listOf(names, 20)}.`);
  };

  const invoke = async (tool: Tool, given: unknown, token: vscode.CancellationToken) => {
    const input = tool.input.safeParse(given ?? {});
    if (!input.success) throw invalid(z.prettifyError(input.error));
    const { id, name, environment } = connectionFor(input.data.connection);
    const cancel = new AbortController();
    const listening = token.onCancellationRequested(() => cancel.abort());
    try {
      const args = { ...(tool.arguments?.(input.data) ?? input.data), connectionId: id, quiet: true };
      const result = await api.run(tool.name, args, { signal: cancel.signal, interactive: false });
      const answer = { connection: name, environment, ...tool.answer(result, input.data) };
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(JSON.stringify(answer))]);
    } finally {
      listening.dispose();
    }
  };

  for (const tool of tools) {
    workbench.stubs.tools.set(`queuescope_${tool.name}`, {
      prepareInvocation: () => ({ invocationMessage: tool.progress }),
      invoke: ({ input }, token) => invoke(tool, input, token),
    });
  }
}
