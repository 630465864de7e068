import * as vscode from 'vscode';
import { sharedLensConnection } from '../../../workbench/lensConnection';
import type { Workbench } from '../../../workbench/workbench';
import { runTool } from '../runTool';
import { tools, type Tool } from '../tools';

/** The tools for language models. */
export function register(workbench: Workbench): void {
  const lenses = workbench.get(sharedLensConnection);

  const invoke = async (tool: Tool, given: unknown, token: vscode.CancellationToken) => {
    const cancel = new AbortController();
    const listening = token.onCancellationRequested(() => cancel.abort());
    try {
      const answer = await runTool(workbench.engine, tool, given, { usual: lenses.profile, signal: cancel.signal });
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(answer)]);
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
