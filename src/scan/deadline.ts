import { createContext, Script } from 'node:vm';
import { QueuescopeError } from '../core/errors';
import { runawayMs } from '../services/search/limits';

const script = new Script('work()');
let context: object | undefined;

/** Only the engine can stop a regular expression that backtracks without end, and a script's time-out makes it. */
export function withDeadline(work: () => void): void {
  try {
    script.runInContext(Object.assign((context ??= createContext()), { work }), { timeout: runawayMs });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new QueuescopeError(
      'limit',
      `The regular expression ran for ${runawayMs / 1000} s on one message, and was stopped.`,
      {
        nextStep: 'Take out repeats within repeats, such as (a+)+.',
      },
    );
  }
}
