import { overLimit } from '../../../base/errors';
import { withinTime } from '../../../model/masking/timeLimit';
import { runawayMs } from '../limits';

export function withDeadline(work: () => void): void {
  if (withinTime(runawayMs, () => (work(), true))) return;
  const problem = `The regular expression ran for ${runawayMs / 1000} s on one message, and was stopped.`;
  throw overLimit(problem, 'Take out repeats within repeats, such as (a+)+.');
}
