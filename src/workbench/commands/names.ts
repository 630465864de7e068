/** The names that the manifests declare, as types, so that a misspelt one does not compile. */
import * as vscode from 'vscode';
import type * as z from 'zod';
import type { Installed } from '../../engine/manifest';
import type { manifest } from '../manifest';

type Declared = Installed['manifests'][number] | typeof manifest;
type KeysOf<T> = T extends { editorCommands: infer Commands } ? keyof Commands : never;
type NamesOf<T, List extends string> = T extends Record<List, { name: infer Name }[]> ? Name : never;
type ResultIn<T, Name extends string> = T extends { editorCommands: Record<Name, { result: z.ZodType<infer Result> }> } ? Result : never;

export type EditorCommandName = KeysOf<Declared>;
export type EngineCommandName = NamesOf<Declared, 'commands'> | (string & {});
export type CommandName = EditorCommandName | EngineCommandName;

/** What the handler of an editor command must give, where the command declares a result. */
export type ResultOf<Name extends string> = [ResultIn<Declared, Name>] extends [never] ? unknown : Promise<ResultIn<Declared, Name>>;

/** For a lens, a tree item or the status bar. */
export const commandId = (name: CommandName) => `queuescope.${name}`;

export async function runCommand(name: CommandName, args?: unknown): Promise<unknown> {
  return vscode.commands.executeCommand(commandId(name), args);
}
