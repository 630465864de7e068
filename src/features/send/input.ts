import * as z from 'zod';
import { invalid } from '../../base/errors';
import { listOf } from '../../base/text';
import type { Queue } from '../../model/topology';
import { nameArgument } from '../../engine/commands/command';
import { holdsLines, isMessageFile, type AsBodies, type MessageInput } from './files/entries';
import type { ReadSide } from '../../engine/readSide';
import type { ActionContext } from '../../engine/writes/action';

export const inputArguments = {
  file: nameArgument.optional().describe('A file in the workspace.'),
  /** Text is read as a message file is, so `2.0` stays a double. The object is left as it came, odd keys and all. */
  message: z
    .custom<string | object>((value) => typeof value === 'string' || (typeof value === 'object' && value !== null), {
      error: 'it must be a message, as in a message file',
    })
    .optional()
    .describe('In place of `file`: one message, as an object or as the text of a file.'),
};

export const schemaArgument = nameArgument.optional().describe('The schema file, where several declare `type`.');

export const bodyArguments = {
  as: z.enum(['body', 'lines']).optional().describe('The file or text is one body, or each of its lines is one.'),
  bytes: z.boolean().optional().describe('With `as`: send bytes, not text. A binary file goes as bytes.'),
  type: nameArgument.optional().describe('Each body is JSON, to be sent as this Protobuf or Avro type.'),
  format: z.enum(['protobuf', 'avro']).optional().describe('Where both have a `type` of that name.'),
  schema: schemaArgument,
};

/** `picked` and `shown` are no arguments of a command. Only a screen can add them, through `WritePipeline.run`. */
export function inputOf(
  command: string,
  args: AsBodies & { file?: string; message?: unknown; picked?: boolean; shown?: string },
): MessageInput {
  const { file, message, picked, shown, bytes, type, format, schema } = args;
  const isPlainJson = type !== undefined && file !== undefined && !isMessageFile(file);
  const { as = isPlainJson ? (holdsLines(file) ? 'lines' : 'body') : undefined } = args;
  if (bytes !== undefined && !as) throw invalid(`${command}: The argument "bytes" needs "as".`);
  if ((format ?? schema) && !type) throw invalid(`${command}: The arguments "format" and "schema" need "type".`);
  const how = { as, bytes, type, format, schema };
  if (file !== undefined && message === undefined) return { file, picked, shown, ...how };
  if (file === undefined && message !== undefined)
    return typeof message === 'string' ? { text: message, ...how } : { message, ...how };
  throw invalid(`${command}: Give either the argument "file" or the argument "message".`);
}

/** What `checkMessages` needs of the workspace. */
export function workspaceOf({ host, schemas }: Pick<ReadSide, 'host' | 'schemas'>) {
  return { folders: host.folders(), reader: () => schemas.reader() };
}

/** The address that leads to this queue and to none of its neighbours. */
export async function addressOfQueue({ reads, signal }: ActionContext, name: string): Promise<string> {
  const queue = await reads.inventory.queue(name, signal, null);
  return `${queue.address ?? name}::${name}`;
}

/** A warning, where an arrival can destroy a message that is already there. */
export function displacing(queues: readonly Queue[]): string | null {
  const names = queues
    .filter((queue) => queue.ringSize !== null || queue.lastValueKey !== null)
    .map(({ name }) => name);
  return names.length === 0 ? null : `On ${listOf(names)}, a new message can displace one that is waiting, for good.`;
}
