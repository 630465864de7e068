import { boundTo, forwardingAddresses, hidesQueues } from '../../../model/routing/bindings';
import { formatBytes, formatCount, listOf, plural } from '../../../base/text';
import { addressRule, examinedQueues, queueRule, type Evidence, type DiagnosisRule } from './evidence';
import { testedNames } from './filterWords';

/** The limit that an address has reached, in words. */
function fullness(name: string, { address, overview }: Evidence): { cause: string; brokerWide: boolean } | undefined {
  const memory = overview?.resources.find((resource) => resource.kind === 'memory');
  if (memory?.used && memory.limit && memory.used >= memory.limit) {
    const cause =
      memory.unit === 'percent'
        ? `The broker uses ${formatCount(memory.used)}% of its memory limit`
        : `The broker's addresses use ${formatBytes(memory.used)} of their ${formatBytes(memory.limit)} of memory`;
    return { cause, brokerWide: true };
  }
  const percent = address?.limitPercent ?? 0;
  return percent >= 100
    ? { cause: `${name} is at ${formatCount(percent)}% of its size limit`, brokerWide: false }
    : undefined;
}

/** For a queue that turns messages away, on a broker whose unrouted count leaves those out. */
function leavesNoTrace({ address, overview, broker }: Evidence): string | undefined {
  const isUncounted =
    address && overview && broker.layout.addresses.countsUnrouted && !overview.unroutedIncludesDropped;
  return isUncounted
    ? 'On this broker, what it turns away leaves no trace, and is not counted as unrouted.'
    : undefined;
}

/** Whether a message reached a queue at all: first the address, then what stands between it and each queue. */
export const routingRules: DiagnosisRule[] = [
  addressRule('unrouted', (name, evidence) => {
    const count = evidence.address?.unroutedCount;
    if (!count) return undefined;
    const lead = `Since the broker started, it has accepted ${plural(count, 'message')} for ${name} that no queue there took`;
    const widely = evidence.overview?.unroutedIncludesDropped ?? false;
    if (widely && boundTo(name, evidence.diverts ?? []).length > 0) {
      return { severity: 'note', message: `${lead}, counting those that only a divert took.` };
    }
    const settings = evidence.settings.get(name);
    if (settings?.deadLettersUnrouted && settings.deadLetterAddress) {
      return { severity: 'problem', message: `${lead}; the address sends those to ${settings.deadLetterAddress}.` };
    }
    // A queue that accepts everything now cannot explain messages that were unrouted before it existed.
    const refuses = examinedQueues(evidence).some(
      (queue) => queue.filter || !queue.enabled || queue.purgeOnNoConsumers,
    );
    const isPast = 'queue' in evidence.target && !(widely && refuses);
    const caveat = widely && refuses ? 'That counts what filters and disabled queues turned away.' : undefined;
    return { severity: isPast ? 'note' : 'problem', message: `${lead}; the producers got no error.`, caveat };
  }),

  addressRule('forwards', (name, { address }) => {
    const { forwards = [], forwardsOnly = [] } = address ?? {};
    const others = forwards.filter(({ queue }) => queue !== name);
    if (others.length === 0 && forwardsOnly.length === 0) return undefined;
    const targets = others.map(({ queue, filter, doubt }) =>
      doubt ? `perhaps ${queue}` : filter ? `${queue} (what its selector matches)` : queue,
    );
    const keeps = forwardsOnly.length > 0 ? ' keeps nothing itself, and' : '';
    return {
      severity: others.length > 0 ? 'note' : 'problem',
      message: `${name}${keeps} forwards to ${listOf([...new Set(targets)]) || 'no queue or subscription'}.`,
    };
  }),

  addressRule('no-queue', (name, { address, queues, diverts }) => {
    if (boundTo(name, queues).length > 0 || address?.forwards?.length || hidesQueues(address)) return undefined;
    const forwarder = boundTo(name, diverts ?? []).find((divert) => !divert.filter);
    const lead = `No queue is bound to ${name}`;
    return forwarder
      ? { severity: 'note', message: `${lead}, but the divert ${forwarder.name} forwards all that is sent there.` }
      : { severity: 'problem', message: `${lead}, so nothing there keeps what is sent to it.` };
  }),

  addressRule('anycast-shared', (name, evidence) => {
    const sharing = evidence.queues.filter((queue) => queue.address === name && queue.routingType === 'anycast');
    if (sharing.length < 2 || !examinedQueues(evidence).some((queue) => sharing.includes(queue))) return undefined;
    const shares = listOf(sharing.map((queue) => `${queue.name} (${formatCount(queue.added)} added)`));
    return { severity: 'note', message: `${name} is anycast, so each message goes to only one of ${shares}.` };
  }),

  addressRule('producers-blocked', (name, evidence) => {
    const overview = { link: { screen: 'overview' } } as const;
    const causes = [];
    const disk = evidence.overview?.resources.find((resource) => resource.kind === 'disk');
    if (disk?.used && disk.limit && disk.used >= disk.limit) {
      const message = `The broker's disk is ${Math.round(disk.used)}% full and its limit is ${disk.limit}%, so every producer is blocked.`;
      causes.push({ message, ...overview });
    }
    if (evidence.address?.blocked) causes.push({ message: `An operator has blocked the producers of ${name}.` });
    const full = fullness(name, evidence);
    const policy = evidence.settings.get(name)?.whenFull ?? (evidence.address?.blocksWhenFull ? 'block' : undefined);
    if (full && (policy === 'block' || policy === 'fail')) {
      const effect = policy === 'block' ? 'wait' : 'are refused';
      causes.push({
        message: `${full.cause}, so producers to ${name} ${effect} until there is room.`,
        ...(full.brokerWide ? overview : {}),
      });
    }
    return causes.map((cause) => ({ severity: 'problem', ...cause }));
  }),

  addressRule('address-full', (name, evidence) => {
    const full = evidence.settings.get(name)?.whenFull === 'drop' ? fullness(name, evidence) : undefined;
    return full && { severity: 'problem', message: `${full.cause}, so new messages to ${name} are silently dropped.` };
  }),

  // A full address that drops messages also reports that it is paging.
  addressRule('paging', (name, { address, settings }) =>
    address?.paging && (settings.get(name)?.whenFull ?? 'page') === 'page'
      ? {
          severity: 'note',
          message: `${name} has used up its memory allowance and is paging to disk, which makes its backlog slower to work off.`,
        }
      : undefined,
  ),

  queueRule('queue-filter', ({ name, filter, address }, evidence) => {
    if (!filter) return undefined;
    const source = address ? ` of ${address}` : '';
    return {
      severity: 'note',
      message: `${name} takes only the messages${source} that match its filter${testedNames(filter)}.`,
      caveat: leavesNoTrace(evidence),
      rests: { filterOf: name },
    };
  }),

  addressRule('divert-moves', (name, { diverts, queues }) =>
    boundTo(name, diverts ?? [])
      .filter((divert) => divert.effect === 'moves')
      .map((divert) => {
        const which = divert.filter ? `what matches its filter${testedNames(divert.filter)}` : 'every message';
        const targets = listOf(forwardingAddresses(divert));
        return {
          severity: divert.filter || boundTo(name, queues).length === 0 ? 'note' : 'problem',
          subject: divert.name,
          rests: { divert: divert.name },
          message: `The divert ${divert.name} moves ${which} from ${name} to ${targets}, before any queue sees it.`,
          link: { screen: 'diverts', address: divert.address },
        };
      }),
  ),

  queueRule('queue-disabled', (queue, evidence) =>
    queue.enabled === false
      ? {
          severity: 'problem',
          message:
            evidence.broker.layout.explain?.('disabled', queue) ??
            `${queue.name} is disabled: what is routed to it is discarded, and the producer gets no error.`,
          caveat: leavesNoTrace(evidence),
          remedy: { label: 'Enable', command: 'enable', arguments: { queue: queue.name } },
        }
      : undefined,
  ),
];
