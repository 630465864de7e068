import * as vscode from 'vscode';
import type { Field } from '../../../model/message/message';
import { filesOf, framesIn, type StackFrame } from '../../../model/failure/stackTrace';
import { clip } from '../../../base/text';
import type { Block, CodeLink } from '../../../model/panel/view';
import type { Drawing } from '../../../workbench/panels/page';
import { copy } from '../../../workbench/panels/viewData';
import { pick } from '../../../workbench/prompts/ask';
import { warn } from '../../../workbench/prompts/notify';

export type FoundFrame = StackFrame & { files: vscode.Uri[] };

const longestTrace = 65_536;
const mostNames = 100;
const mostTraces = 10;
/** The message is worth more than its links, so a slow search of a large workspace is given up. */
const searchMs = 5000;

/** The frames of a text whose files are in the workspace. A text without a trace costs no search. */
export async function findFrames(text: string): Promise<FoundFrame[]> {
  const frames = framesIn(text);
  // A name comes from a message, and must not be read as a pattern.
  const names = [...new Set(frames.flatMap(({ path }) => path.slice(-1)))].filter((name) =>
    /^[\p{L}\d_$.@+ -]+$/u.test(name),
  );
  if (names.length === 0) return [];
  const deadline = new vscode.CancellationTokenSource();
  const timer = setTimeout(() => deadline.cancel(), searchMs);
  const include = `**/{${names.slice(0, mostNames).join(',')}}`;
  const exclude = '**/{node_modules,.git,.venv,site-packages}/**';
  const found = await vscode.workspace.findFiles(include, exclude, 2000, deadline.token).then(undefined, () => []);
  clearTimeout(timer);
  deadline.dispose();
  const uris = new Map(found.map((uri) => [uri.path, uri]));
  const paths = [...uris.keys()].sort();
  return frames
    .map((frame) => ({ ...frame, files: filesOf(frame, paths).flatMap((path) => uris.get(path) ?? []) }))
    .filter(({ files }) => files.length > 0);
}

export function frameLinks(page: Drawing, frames: readonly FoundFrame[]): CodeLink[] {
  return frames.map((frame) => ({
    start: frame.start,
    end: frame.end,
    action: page.action({ label: `Go to line ${frame.line} of ${frame.path.at(-1)}` }, () => goToLine(frame)),
  }));
}

/** A block for each property that holds a stack trace, by the property's name. */
export async function traceBlocks(page: Drawing, properties: readonly Field[]): Promise<Map<string, Block>> {
  const blocks = new Map<string, Block>();
  for (const { name, value, cut } of properties) {
    if (value.type !== 'string' || blocks.size === mostTraces) continue;
    const text = clip(value.value, longestTrace);
    if (framesIn(text).length === 0) continue;
    const extent = cut ? 'cut by the broker' : text !== value.value && 'only the start is shown here';
    blocks.set(name, {
      type: 'code',
      title: name,
      note: extent ? `property, ${extent}` : 'property',
      text: cut ? `${text}…` : text,
      links: frameLinks(page, await page.keep(`frames of ${name}`, text, () => findFrames(text))),
      actions: [page.action({ label: `Copy ${name}`, icon: 'copy', look: 'icon' }, () => copy(value.value))],
    });
  }
  return blocks;
}

export async function goToLine({
  files,
  line,
  column = 1,
  path,
}: Pick<FoundFrame, 'files' | 'line' | 'column' | 'path'>): Promise<void> {
  const choices = files.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), value: uri }));
  const uri = (files.length === 1 && files[0]) || (await pick(choices, { placeholder: `Which ${path.at(-1)}?` }));
  const document = await vscode.workspace.openTextDocument(uri);
  const found = document.lineAt(Math.min(Math.max(line, 1), document.lineCount) - 1);
  const at = found.range.start.with({ character: Math.max(column - 1, found.firstNonWhitespaceCharacterIndex) });
  // In another column, so that the trace stays in sight.
  const { One, Beside } = vscode.ViewColumn;
  const viewColumn = vscode.window.tabGroups.activeTabGroup.viewColumn === One ? Beside : One;
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(at, at), viewColumn });
  if (line > document.lineCount)
    void warn(`This file has no line ${line}. The trace may come from another version of it.`);
}
