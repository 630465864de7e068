import { tryTo } from '../../../base/errors';
import type { SchemaType } from '../../../model/body/schema';
import type { Engine } from '../../../engine/engine';
import type { Invocation } from '../../../workbench/commands/invocation';
import { pick } from '../../../workbench/prompts/ask';
import { namingOf } from '../bodies/typeVersions';
import { bodyForms } from '../files/bodyForms';
import type { AsBodies } from '../files/entries';
import { sendTitle, type NamedInput } from './sendDestination';
import { pickType } from './typePicker';

/** Asks how a file is to be sent, unless it holds whole messages. */
export async function askBodyForm(call: Invocation, engine: Engine, input: NamedInput): Promise<AsBodies> {
  const forms = await bodyForms(input, engine.host.folders(), call.caller.signal);
  if (forms.length === 0) return {};
  const reader = forms.some(({ json }) => json !== undefined) ? await engine.schemas.reader() : undefined;
  const title = await sendTitle(call, engine, input);
  const choices = forms
    .filter(({ json }) => json === undefined || reader?.schemas.types.length)
    .map((form) => ({ ...form, value: form }));
  const { value, json } = await pick(choices, { title, placeholder: 'Send it as what?' });
  if (json === undefined || !reader) return value;
  const takes = { is: (type: SchemaType) => tryTo(() => reader.encode(type, json)) !== undefined, why: 'fits' };
  return { ...value, ...namingOf(reader.schemas, await pickType(reader.schemas, title, takes)) };
}
