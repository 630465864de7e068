import * as z from 'zod';
import type { DiagnosisTarget } from './finding';
import { invalid } from '../../base/errors';
import { parseMessageObject } from '../../model/message/readMessage';
import { toRoutedMessage } from '../../model/routing/routedMessage';
import { completenessOf } from '../../model/coverage';
import { defineCommand, nameArgument } from '../../engine/commands/command';
import { onTreeRow, rowIs } from '../../engine/commands/menus';
import { completeness, text } from '../../engine/commands/results';
import { diagnosisService } from './diagnosis';

export function targetOf({ address, queue }: { address?: string; queue?: string }): DiagnosisTarget {
  if (queue !== undefined && address === undefined) return { queue };
  if (address !== undefined && queue === undefined) return { address };
  throw invalid('diagnose: Give either the argument "address" or the argument "queue".');
}

const finding = z.object({ code: text, severity: z.enum(['problem', 'note']), subject: text, message: text });

export const diagnose = defineCommand({
  name: 'diagnose',
  title: 'Diagnose',
  description: 'Says why the messages of a queue or an address wait or go missing, likeliest cause first.',
  icon: 'pulse',
  menus: ['inline@1', '1_look@1'].map((group) => onTreeRow(group, rowIs('queue', 'address'))),
  arguments: {
    queue: nameArgument.optional().describe('The queue that a consumer listens on.'),
    address: nameArgument.optional().describe('In place of `queue`: the address that a producer sends to.'),
  },
  result: z.object({ summary: text, findings: z.array(finding), ...completeness }),
  run: async (args, { engine, scope, caller }) => engine.get(diagnosisService).diagnose(scope, targetOf(args), caller),
});

export const previewRoute = defineCommand({
  name: 'previewRoute',
  title: 'Preview Route…',
  description: 'Names the queues that a message could reach.',
  menus: [onTreeRow('1_look@3', rowIs('address'))],
  arguments: {
    message: z.looseObject({}).describe('The message, as in a message file.'),
    address: nameArgument.optional().describe("In place of the message's own address."),
  },
  result: z.object({ queues: z.array(text), summary: text, ...completeness }),
  async run(args, { engine, scope, caller }) {
    const message = toRoutedMessage(parseMessageObject(args.message), args.address);
    const { queues, gaps, summary } = await engine.get(diagnosisService).previewRoute(scope, message, caller);
    return { queues, summary, ...completenessOf({ gaps }) };
  },
});
