import * as vscode from 'vscode';
import { notFound } from '../../../base/errors';
import { formatTitles } from '../../../model/body/formatNames';
import type { Schemas, SchemaType } from '../../../model/body/schema';
import { pick } from '../../../workbench/prompts/ask';

/** `isLikely` types come first, marked with `why`. */
export function pickType(
  { types, problems: [broken] }: Schemas,
  title: string,
  likely?: { is(type: SchemaType): boolean; why?: string },
): Promise<SchemaType> {
  if (types.length === 0) {
    const cause = broken && `${vscode.workspace.asRelativePath(broken.file)} has a problem: ${broken.message}`;
    throw notFound('No .proto or .avsc file in a trusted folder of the workspace declares a type.', cause);
  }
  const ranked = types.map((type) => ({ type, isLikely: likely?.is(type) ?? false }));
  const choices = ranked
    .sort((a, b) => Number(b.isLikely) - Number(a.isLikely) || a.type.name.localeCompare(b.type.name))
    .map(({ type, isLikely }) => ({
      label: type.name,
      icon: isLikely && likely?.why ? 'check' : 'symbol-structure',
      description: [isLikely && likely?.why, formatTitles[type.format], vscode.workspace.asRelativePath(type.file)]
        .filter(Boolean)
        .join(' · '),
      value: type,
    }));
  return pick(choices, { title, placeholder: 'Which type?' });
}
