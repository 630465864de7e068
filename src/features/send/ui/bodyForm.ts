import type { Engine } from '../../../engine/engine';
import type { Invocation } from '../../../workbench/commands/invocation';
import { pick } from '../../../workbench/prompts/ask';
import { bodyForms } from '../files/bodyForms';
import type { AsBodies } from '../files/entries';
import { sendTitle, type NamedInput } from './sendDestination';

/** Asks how a file is to be sent, unless it holds whole messages. */
export async function askBodyForm(call: Invocation, engine: Engine, input: NamedInput): Promise<AsBodies> {
  const choices = await bodyForms(input, engine.host.folders(), call.caller.signal);
  if (choices.length === 0) return {};
  return pick(choices, { title: await sendTitle(call, engine, input), placeholder: 'Send it as what?' });
}
