import * as z from 'zod';
import { invalid, notFound } from '../../../base/errors';
import { formatNames } from '../../../model/body/formatNames';
import { leadOf } from '../../../model/message/lead';
import { briefTime } from '../../../model/view/times';
import type { Engine } from '../../../engine/engine';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { Workbench } from '../../../workbench/workbench';
import { pick, pickMany, type Choice } from '../../../workbench/prompts/ask';
import { inform, warn } from '../../../workbench/prompts/notify';
import { setting } from '../../../workbench/settings';
import { sharedBodyTabs } from '../../bodies/ui';
import { agreeToSize, readWhole } from './wholeMessage';

const pickable = 100;

async function messageChoices(call: Invocation, { reads }: Engine): Promise<Choice<string>[]> {
  const queue = await call.queue();
  const { rows } = await reads.messages.browse(await call.scope(), queue, { offset: 0, limit: pickable }, call.caller);
  if (rows.length === 0) throw notFound(`No message is waiting in ${queue}.`);
  return rows.map((row) => ({
    label: leadOf(row).title,
    icon: 'mail',
    description: row.timestamp === null ? undefined : briefTime(row.timestamp, setting('timeZone')),
    value: row.ref,
  }));
}

export async function askRef(call: Invocation, engine: Engine): Promise<string> {
  await call.queue();
  const placeholder = `Which message? Up to the first ${pickable} are listed.`;
  return call.ask('ref', () => pick(messageChoices(call, engine), { placeholder }));
}

/** Bodies in editor tabs, and the switch that turns them off for a queue that a browse has damaged. */
export function addMessageCommands(workbench: Workbench): void {
  const { commands, engine, context } = workbench;
  const tabs = workbench.get(sharedBodyTabs);
  const open = (call: Invocation, ref: string) => readWhole(call, engine, ref);

  commands.add('openBody', async (call) => {
    const shown = await open(call, await askRef(call, engine));
    await tabs.open(await call.scope(), shown);
  });

  commands.present('decodeBody', {
    ask: async (call) => agreeToSize(call, engine, await askRef(call, engine)),
    show: async (call) => {
      const [scope, ref] = [await call.scope(), await askRef(call, engine)];
      const shown = await engine.reads.messages.open(scope, await call.queue(), ref, call.caller);
      tabs.bodyOf(scope, shown).choice = {
        format: formatNames.find((name) => name === call.args.format),
        type: call.text('type'),
      };
      await tabs.open(scope, shown);
    },
  });

  commands.add('compareMessages', async (call) => {
    await call.queue();
    const given =
      call.args.refs ??
      (call.quiet ? [] : await pickMany(messageChoices(call, engine), { placeholder: 'Tick two messages' }));
    const refs = z.tuple([z.string(), z.string()]).safeParse(given).data;
    if (!refs) throw invalid('Compare takes exactly two messages.');
    await tabs.compare(await call.scope(), await open(call, refs[0]), await open(call, refs[1]));
  });

  commands.add('allowBodies', async () => {
    const choices = engine.harm.list().map((harm) => ({ label: harm.queue, detail: harm.reason, value: harm }));
    if (choices.length === 0) return void inform('Whole bodies are not switched off for any queue.');
    const { broker, queue } = await pick(choices, { placeholder: 'Read whole bodies from which queue again?' });
    engine.harm.clear(broker, queue);
  });

  const watch = engine.harm.onDidRecord(({ queue, reason }) => {
    void warn(`${reason} Whole bodies are now off for ${queue}, until you run "Queuescope: Allow Whole Bodies Again".`);
  });
  context.subscriptions.push(watch);
}
