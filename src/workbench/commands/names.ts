/** The names that the manifests declare, as types, so that a misspelt one does not compile. */
import type * as z from 'zod';
import type { EngineCommandName, Installed } from '../../engine/manifest';
import type { Action } from '../../engine/writes/action';
import type { manifest } from '../manifest';

type Declared = Installed['manifests'][number] | typeof manifest;
type KeysOf<T> = T extends { editorCommands: infer Commands } ? keyof Commands : never;
type ResultIn<T, Name extends string> = T extends { editorCommands: Record<Name, { result: z.ZodType<infer Result> }> }
  ? Result
  : never;

export type EditorCommandName = KeysOf<Declared>;
export type CommandName = EditorCommandName | EngineCommandName;

/** What the handler of an editor command must give, where the command declares a result. */
export type ResultOf<Name extends string> = [ResultIn<Declared, Name>] extends [never]
  ? unknown
  : Promise<ResultIn<Declared, Name>>;

/** A command by its name, or by its declaration. */
export function nameOf(command: CommandName | Action): string {
  return typeof command === 'string' ? command : command.name;
}
