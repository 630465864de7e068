import type * as z from 'zod';
import type { Command } from './commands/command';
import type { CommandLook } from './commands/menus';
import type { Service } from './engine';
import type { SettingSchemas } from './settings';
import type { Action } from './writes/action';

/** A command that exists only in the editor. A screen gives it its handler, with `commands.add(name, …)`. */
export interface EditorCommand extends CommandLook {
  /** One that programs may call declares these, and so appears in the reference. */
  arguments?: z.ZodRawShape;
  result?: z.ZodType;
}

/** What a language model is told of a tool. */
export interface ToolDeclaration {
  name: string;
  /** What a user types after `#` in a chat. */
  referenceName: string;
  title: string;
  description: string;
  modelDescription: string;
  input: z.ZodObject;
}

/** What a feature adds. package.json's contributions and the command reference are made from these. */
export interface Manifest {
  commands?: Command[];
  actions?: Action[];
  editorCommands?: Record<string, EditorCommand>;
  settings?: SettingSchemas;
  tools?: ToolDeclaration[];
  /** Views, languages and the like, as package.json has them. */
  contributes?: object;
  /** Services that follow events, and so must exist before anything asks for them. */
  start?: Service<object>[];
}

/** features/manifests.ts adds the type of its list here, so that code which imports no feature can check a name. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface Installed {}

type NamesIn<T, List extends string> = T extends Record<List, { name: infer Name }[]> ? Name : never;

export type ActionName = NamesIn<Installed['manifests'][number], 'actions'>;
export type EngineCommandName = NamesIn<Installed['manifests'][number], 'commands'> | ActionName;
