import * as z from 'zod';
import type { DiagnosisTarget } from './finding';
import { QueuescopeError } from '../../base/errors';
import { parseMessageObject } from '../../model/message/readMessage';
import { toRoutedMessage } from '../../model/routing/routedMessage';
import { brokerCommand, nameArgument, type ApiCommand } from '../../engine/commands/command';
import type { Diagnosis } from './diagnosis';

export function targetOf({ address, queue }: { address?: string; queue?: string }): DiagnosisTarget {
  if (queue !== undefined && address === undefined) return { queue };
  if (address !== undefined && queue === undefined) return { address };
  throw new QueuescopeError('invalid-input', 'diagnose: Give either the argument "address" or the argument "queue".');
}

export function diagnosisCommands(diagnosis: Diagnosis): ApiCommand[] {
  return [
    brokerCommand(
      'diagnose',
      { address: nameArgument.optional(), queue: nameArgument.optional() },
      async (scope, args, caller) => diagnosis.diagnose(scope, targetOf(args), caller),
    ),

    brokerCommand(
      'previewRoute',
      { message: z.looseObject({}), address: nameArgument.optional() },
      async (scope, args, caller) => {
        const message = toRoutedMessage(parseMessageObject(args.message), args.address);
        const { queues, complete, summary } = await diagnosis.previewRoute(scope, message, caller);
        return { queues, complete, summary };
      },
    ),
  ];
}
