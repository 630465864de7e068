import type { Administration, Change, Replaying } from '../../model/capabilities/administration';
import type { BrokerWrites } from '../../model/capabilities/writes';
import { QueuescopeError, unsupported } from '../../base/errors';
import type { Queue } from '../../model/topology';
import { requireEffect } from '../afterWrite';
import { flagIn, numberIn, textIn } from '../native';
import type { Bodies } from './bodies/bodies';
import { solaceRestoring } from './bodies/restoring';
import { solaceFetching } from './bodies/scratch';
import { solaceSending } from './bodies/sending';
import { configurationProblem, findEndpoint, isPartitioned, kindOf, pathOf, requiredIn } from './endpoints';
import { fateWhileShut } from './layout';
import { solaceMessageWrites } from './messageWrites';
import { accessProblem, type Vpn } from './vpn';

function effects(change: Change, queue: Queue): string[] | undefined {
  const lasts = 'This changes its configuration, and outlives a restart.';
  const all: Partial<Record<Change, string[]>> = {
    pause: ['This switches egress off. New messages keep arriving, and no consumer gets any.', lasts],
    resume: ['This switches egress on, so consumers get its messages again.'],
    disable: [
      `This switches ingress off. ${fateWhileShut(queue)}`,
      'It keeps the messages that it has. To keep new ones too, use Pause.',
      lasts,
    ],
    enable: ['This switches ingress on. Messages that it missed meanwhile do not come back.'],
  };
  return all[change];
}

function administration(vpn: Vpn): Administration {
  return {
    unavailableReason: (_change, queue) => Promise.resolve(accessProblem(vpn) ?? configurationProblem(queue)),
    effects,
    pauseAlwaysLasts: true,
    setPaused: (queue, paused, _persist, signal) =>
      vpn.semp.configure(pathOf(vpn, queue), { egressEnabled: !paused }, signal),
    setEnabled: (queue, enabled, signal) => vpn.semp.configure(pathOf(vpn, queue), { ingressEnabled: enabled }, signal),
  };
}

function replaying(vpn: Vpn): Replaying {
  return {
    unavailableReason: (queue) =>
      accessProblem(vpn) ??
      (isPartitioned(queue) ? `${queue?.name} is partitioned, and such a queue cannot be replayed.` : null),

    async log(signal) {
      const logs = await vpn.semp.all([...vpn.path, 'replayLogs'], signal);
      const usable = logs.find((log) => flagIn(log, 'egressEnabled') !== false);
      if (usable) return requiredIn(usable, 'replayLogName');
      const lack = logs.length > 0 ? 'a replay log, but its egress is off' : 'no replay log';
      throw unsupported(
        `The message VPN ${vpn.name} has ${lack}.`,
        'A replay needs a log that was on when the messages were published.',
      );
    },

    async start(queue, replayLogName, from, signal) {
      const read = async () => (await findEndpoint(vpn, kindOf(queue), queue.name, signal)) ?? undefined;
      const before = await read();
      const fromTime = from === null ? undefined : Math.floor(from / 1000);
      await vpn.semp.act(pathOf(vpn, queue, 'startReplay'), { replayLogName, fromTime }, signal);
      let now = before;
      const changed = (key: string) => textIn(now, key) !== textIn(before, key);
      const signs = ['replayStartCount', 'replayFailureCount', 'lastReplayStartTime', 'replayState'];
      await requireEffect(async () => {
        now = await read();
        return now !== undefined && signs.some(changed);
      }, `${queue.name} shows no replay`);
      const failures = (numberIn(now, 'replayFailureCount') ?? 0) - (numberIn(before, 'replayFailureCount') ?? 0);
      if (failures <= 0 && now?.replayState !== 'failed') return;
      const reason = textIn(now, 'lastReplayFailureReason') ?? 'no reason given';
      const problem = `The replay failed (${reason}). What was on ${queue.name} may have been deleted.`;
      throw new QueuescopeError('broker', problem);
    },
  };
}

export function solaceWrites(vpn: Vpn, bodies: Bodies | undefined): BrokerWrites {
  return {
    messages: solaceMessageWrites(vpn, bodies && solaceRestoring(bodies)),
    administration: administration(vpn),
    replaying: replaying(vpn),
    sending: bodies && solaceSending(bodies.parts),
    fetching: bodies && solaceFetching(bodies),
  };
}
