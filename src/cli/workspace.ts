/** Finds what the editor would have open: the folder, its connection file and the settings. */
import { existsSync } from 'node:fs';
import path from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import { invalid, notFound, toQueuescopeError } from '../base/errors';
import { readFile } from '../base/patientFiles';
import { ifAbsent } from '../base/storage';
import { decodeTextFile } from '../base/textFile';
import { connectionFilePath } from '../model/connection/filePath';

export interface Workspace {
  folder: string;
  /** `undefined` where none was found. */
  connectionFile: string | undefined;
}

export type Settings = Record<string, unknown>;

function nearest(folder: string): string | undefined {
  const file = path.join(folder, connectionFilePath);
  if (existsSync(file)) return file;
  return path.dirname(folder) === folder ? undefined : nearest(path.dirname(folder));
}

export function findWorkspace(config: string | undefined): Workspace {
  const file = config === undefined ? nearest(process.cwd()) : path.resolve(config);
  if (file === undefined) return { folder: process.cwd(), connectionFile: undefined };
  if (!existsSync(file)) throw notFound(`The connection file ${file} does not exist.`);
  const beside = path.dirname(file);
  return { folder: path.basename(beside) === '.vscode' ? path.dirname(beside) : beside, connectionFile: file };
}

/** A file that cannot be read is refused, since it may hold masking rules or restrictions. */
export async function readSettings(file: string | undefined): Promise<Settings> {
  if (file === undefined) return {};
  const unreadable = (problem: string) => invalid(`The editor's settings in ${file} cannot be read. ${problem}`);
  const text = await readFile(file)
    .then(decodeTextFile, ifAbsent(''))
    .catch((error: unknown) => Promise.reject(unreadable(toQueuescopeError(error).message)));
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0] && text.includes('"queuescope.'))
    throw unreadable(`Line ${text.slice(0, errors[0].offset).split('\n').length} is not valid JSON.`);
  return typeof settings === 'object' && settings !== null ? (settings as Settings) : {};
}
