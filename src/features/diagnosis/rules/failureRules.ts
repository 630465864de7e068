import { boundTo } from '../../../model/routing/bindings';
import { formatCount, plural } from '../../../base/text';
import type { Queue } from '../../../model/topology';
import {
  collectsDeadLetters,
  messagesOf,
  queueRule,
  type Evidence,
  type Observation,
  type DiagnosisRule,
} from './evidence';

/** Where the messages go that leave a queue this way, as the end of a sentence. */
function fate(
  queue: Queue,
  key: 'deadLetterAddress' | 'expiryAddress',
  { settings, queues, diverts }: Evidence,
): Pick<Observation, 'severity'> & Partial<Observation> & { words: string } {
  const target = settings.get(queue.address ?? '')?.[key];
  const kind = key === 'expiryAddress' ? 'expiry' : 'dead-letter';
  if (target === undefined) return { severity: 'note', words: '' };
  if (target === null)
    return { severity: 'problem', words: `, and with no ${kind} address such messages are discarded` };
  const [keeper] = boundTo(target, queues);
  if (!keeper && boundTo(target, diverts ?? []).length === 0) {
    return { severity: 'problem', words: `, and its ${kind} address ${target} has no queue to keep such messages` };
  }
  return {
    severity: 'note',
    words: `; such messages go to ${target}`,
    ...(keeper?.waitingCount && { link: messagesOf(keeper.name, { name: queue.name }) }),
  };
}

/** Where a message went that left a queue without being consumed. */
export const failureRules: DiagnosisRule[] = [
  queueRule('dead-lettered', (queue, evidence) => {
    const held = evidence.deadLetters.get(queue.name);
    if (held?.count) {
      const total =
        queue.killed && queue.killed !== held.count
          ? ` (${formatCount(queue.killed)} dead-lettered since the broker started)`
          : '';
      return {
        severity: 'problem',
        message: `${held.queue} holds ${plural(held.count, 'message')} that failed in ${queue.name}${total}.`,
        link: messagesOf(held.queue, { name: queue.name }),
        remedy: { label: 'Retry', command: 'retry', arguments: { queue: held.queue, selector: held.selector } },
      };
    }
    if (!queue.killed) return undefined;
    const { words, ...rest } = fate(queue, 'deadLetterAddress', evidence);
    return {
      ...rest,
      message: `${queue.name} has given up on ${plural(queue.killed, 'message')} since the broker started${words}.`,
    };
  }),

  queueRule('dead-lettered', (queue, evidence) => {
    const { name, waitingCount } = queue;
    if (!collectsDeadLetters(queue, evidence) || !waitingCount) return undefined;
    return {
      severity: 'problem',
      message: `${name} is a dead-letter queue and holds ${plural(waitingCount, 'message')}; a triage groups them by cause.`,
      link: messagesOf(name),
      remedy: { label: 'Retry all', command: 'retry', arguments: { queue: name, all: true } },
    };
  }),

  queueRule('dead-letters-not-kept', ({ name, deadLettersTo: to }, { queues }) => {
    if (to === undefined || to?.routingType === 'anycast') return undefined;
    const isHeard = to && boundTo(to.name, queues).length > 0;
    const fate = !to ? 'are discarded' : `go to the topic ${to.name}${isHeard ? '' : ', which has no subscription'}`;
    return { severity: 'note', message: `By its dead-letter strategy, messages that fail in ${name} ${fate}.` };
  }),

  queueRule('expired', (queue, evidence) => {
    if (!queue.expired) return undefined;
    const { words, ...rest } = fate(queue, 'expiryAddress', evidence);
    return {
      ...rest,
      message: `${plural(queue.expired, 'message')} expired in ${queue.name} since the broker started${words}.`,
    };
  }),
];
