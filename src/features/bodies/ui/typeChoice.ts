import * as vscode from 'vscode';
import { clip } from '../../../base/text';
import type { Reading } from '../../../model/body/format';
import { type FormatName, formatTitles } from '../../../model/body/formatNames';
import type { BodyChoice } from '../../../model/body/hints';
import type { SchemaType } from '../../../model/body/schema';
import { valueJson } from '../../../model/body/value';
import { isBodyCut } from '../../../model/message/message';
import { type Choice, pick } from '../../../workbench/prompts/ask';
import { inform, showError } from '../../../workbench/prompts/notify';
import { SharedStore } from '../../connections/ui';
import { readingName } from '../describing';
import type { OpenBody } from './openBody';

const placeOf = ({ file, line }: SchemaType) => `${vscode.workspace.asRelativePath(file)}:${line}`;

function fitting(reading: Reading): Choice<BodyChoice> {
  const { format, type, schema } = reading;
  return {
    label: readingName(reading),
    icon: 'check',
    description: schema ? `fits · ${formatTitles[format]} · ${placeOf(schema)}` : 'fits',
    detail: clip(valueJson(reading.value, 0, 200), 200),
    value: { format, type: type ?? undefined, file: schema?.file },
  };
}

/** Asks how to read the body, with the types that fit first, each beside the values that it gives. */
export async function chooseType(open: OpenBody): Promise<void> {
  const { reader, decoded } = await open.read();
  const { message } = open.shown;
  const fits = reader
    .fitting(message)
    .slice(0, 50)
    .filter(({ format, type }) => type !== null || format !== 'protobuf');
  const others = reader.schemas.types
    .filter((type) => !fits.some(({ schema }) => schema === type))
    .sort((a, b) => a.name.localeCompare(b.name))
    .map((schema) => ({
      label: schema.name,
      icon: 'symbol-class',
      description: `${formatTitles[schema.format]} · ${placeOf(schema)}`,
      value: { format: schema.format, type: schema.name, file: schema.file },
    }));
  const plain = (label: string, format: FormatName, type?: null) => ({
    label,
    icon: 'file-binary',
    value: { format, type },
  });
  const choices: Choice<BodyChoice>[] = [
    ...fits.map(fitting),
    ...(decoded.textFormat ? [plain('Text', 'text')] : []),
    plain('Protobuf field numbers', 'protobuf', null),
    plain('Bytes', 'bytes'),
    ...others,
  ];
  const choice = await pick(choices, { placeholder: 'Read this body as' });
  const { fault } = reader.read(message, { ...choice, cut: isBodyCut(message) });
  if (fault) throw fault;
  open.choice = choice;
  if (choice.type !== null) offerToSave(open, choice).catch(showError);
}

async function offerToSave(
  { engine, scope, shown: { queue } }: OpenBody,
  { format = 'bytes', type }: BodyChoice,
): Promise<void> {
  const folder = engine.registry.find(scope.connection)?.profile.folder ?? engine.host.trustedFolders()[0];
  const question = `Read every body of ${queue} as ${type ?? formatTitles[format]}? The connection file keeps that for your team.`;
  if (!folder || !(await inform(question, 'Save for This Queue'))) return;
  await new SharedStore(vscode.Uri.file(folder.path)).setBodyRule({ queues: queue, format, type: type ?? undefined });
  await engine.connectionFiles.load();
}
