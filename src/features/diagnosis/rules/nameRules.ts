import { consumersOf } from '../../../model/routing/consumers';
import { plural } from '../../../base/text';
import type { Queue } from '../../../model/topology';
import { examinedQueues, messagesOf, type DiagnosisRule, type Evidence, type Observation } from './evidence';

/** How clients and acceptors say that a name is a queue's or a topic's. A broker that expects none keeps it in the name. */
const kindPrefix = /^(jms\.(queue|topic)\.|(queue|topic|anycast|multicast):\/\/|\/?(queue|topic)\/)/;

/** What is left of a name without its prefix, case, outer spaces and choice of delimiter. */
function stem(name: string): string {
  return name.trim().toLowerCase().replace(kindPrefix, '').replace(/^\//, '').replaceAll('/', '.');
}

/** The name that its clients use. A subscriber gives its topic, and the broker names the queue. */
const usedName = ({ name, address, routingType }: Queue) => (routingType === 'multicast' ? (address ?? name) : name);

const kindOf = ({ routingType }: Queue) => (routingType === 'multicast' ? 'topic' : 'queue');

export const askedName = ({ target }: Pick<Evidence, 'target'>): string =>
  'queue' in target ? target.queue : target.address;

/** The queues whose clients seem to mean one of these names, and that are not among those asked about. */
function lookalikes(evidence: Pick<Evidence, 'target' | 'queues'>): Queue[] {
  const examined = examinedQueues(evidence);
  const stems = new Set([askedName(evidence), ...examined.map(usedName)].map(stem));
  const isSibling = (queue: Queue) =>
    examined.some((each) => each.address === queue.address && each.routingType === queue.routingType);
  return evidence.queues.filter((queue) => !queue.internal && stems.has(stem(usedName(queue))) && !isSibling(queue));
}

function lookalikeFindings(evidence: Evidence): Observation[] {
  const examined = examinedQueues(evidence);
  const listeners = (queue: Queue) =>
    queue.consumerCount ?? consumersOf(queue.name, evidence.consumers ?? [], queue.scope).length;
  const isStranded = (queue: Queue) => Boolean(queue.waitingCount) && queue.consumerCount === 0;
  const isIdle = (queue: Queue) => listeners(queue) > 0 && !queue.messageCount;
  const named = (queue: Queue) => `the ${kindOf(queue)} "${usedName(queue)}"`;
  const finding = (other: Queue, severity: Observation['severity'], message: string): Observation => ({
    ...{ severity, message, subject: other.name },
    link: { screen: 'queue', queue: other.name, ...(other.scope && { scope: other.scope }), tab: 'overview' },
  });
  const listening = (queue: Queue) => `${named(queue)} has ${plural(listeners(queue), 'consumer')}`;
  const waiting = (queue: Queue) => `${named(queue)} has ${plural(queue.waitingCount ?? 0, 'message')} waiting`;
  return lookalikes(evidence).flatMap((other) => {
    if (examined.length === 0) {
      if (!other.waitingCount && listeners(other) === 0) return [];
      const fact = other.waitingCount ? waiting(other) : listening(other);
      return finding(other, 'problem', `No queue takes what is sent to "${askedName(evidence)}", but ${fact}.`);
    }
    const [stranded, idle] = isStranded(other) ? [other, examined.find(isIdle)] : [examined.find(isStranded), other];
    if (!stranded || !idle || !isIdle(idle)) return [];
    const message = `The broker keeps two names apart that look alike: ${waiting(stranded)} and no consumer, while ${listening(idle)} and no message.`;
    // A consumer that has had messages may well be where it means to be.
    return finding(other, idle.acknowledged ? 'note' : 'problem', message);
  });
}

/** Whether producers and consumers meet under one name at all. */
export const nameRules: DiagnosisRule[] = [
  {
    code: 'name-gone',
    observe: (evidence) =>
      (evidence.remains ?? []).map(({ queue, count }) => ({
        severity: 'problem',
        subject: askedName(evidence),
        message: `${askedName(evidence)} no longer exists, but ${queue} holds ${plural(count, 'message')} that came from it. Create it again before you retry, or move ${count === 1 ? 'it' : 'them'} elsewhere.`,
        link: messagesOf(queue, { name: askedName(evidence), isAddress: 'address' in evidence.target }),
      })),
  },
  { code: 'lookalike-name', observe: lookalikeFindings },
];
