import * as z from 'zod';
import { isKind, QueuescopeError, settle } from '../base/errors';
import { plural } from '../base/text';
import { sleep } from '../base/waiting';
import type { Command } from '../engine/commands/command';
import { search } from '../features/search';
import { watch, watchService } from '../features/watches';
import type { Arguments } from './flags';
import type { OwnCommand } from './ownCommand';
import { checkUsage, finish, placeOf } from './runCommand';
import type { Session } from './session';
import { status, UsageError } from './status';

const usualSeconds = 30;
const pauseMs = { first: 100, longest: 2000 };
/** A test may start to wait before its broker is up, or its queue exists. */
const passing = ['not-found', 'refused', 'unreachable', 'timeout', 'rate-limit'] as const;

/** One look: its result where the wait is over, and otherwise what it could not see. */
type Look = (signal: AbortSignal) => Promise<{ result?: object; doubt?: string }>;

function forHit({ engine, caller }: Session, args: Arguments): Look {
  return async (signal) => {
    const result = search.result.parse(await engine.api.run(search.name, args, { ...caller, signal }));
    return result?.hits.length ? { result } : { doubt: result?.reason };
  };
}

function forCondition({ engine, caller }: Session, args: Arguments): Look {
  const watches = engine.get(watchService);
  let added: object | undefined;
  return async (signal) => {
    const [known] = watches.list();
    if (known) await watches.checkNow(known.connection, { ...caller, signal });
    else added = watch.result.parse(await engine.api.run(watch.name, args, { ...caller, signal }));
    const texts = (crossed: boolean) =>
      watches.alerts().flatMap((alert) => ((alert.isCrossed ?? false) === crossed ? alert.text : []));
    return texts(true).length > 0 ? { result: { ...added, alerts: texts(true) } } : { doubt: texts(false).join(' ') };
  };
}

const optional = ({ arguments: shape }: Command) =>
  Object.fromEntries(Object.entries(shape).map(([key, schema]) => [key, z.optional(schema)]));

export const wait: OwnCommand = {
  name: 'wait',
  description: "Waits until a search has a hit, or with --condition until a watch's condition holds.",
  hasOwnWatches: true,
  arguments: {
    timeout: z.number().positive().optional().describe(`Seconds after which it fails, ${usualSeconds} unless given.`),
    ...optional(search),
    ...optional(watch),
    queue: z.string().optional().describe('The queue to search or watch.'),
  },
  async run(session, { timeout = usualSeconds, ...given }) {
    const { terminal } = session;
    const seconds = Number(timeout);
    if (seconds <= 0) throw new UsageError('The flag --timeout must be above 0.');
    const { queue, ...rest } = given;
    const isWatch = given.condition !== undefined;
    const asked = isWatch || queue === undefined ? given : { ...rest, queues: [queue, rest.queues ?? []].flat() };
    const command = isWatch ? watch : search;
    checkUsage(command, asked);
    const args: Arguments = { ...asked, ...placeOf(session), quiet: true };
    session.engine.registry.byName(String(args.connection));
    const look = (isWatch ? forCondition : forHit)(session, args);

    const timer = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1));
    const signal = AbortSignal.any([terminal.signal, timer]);
    let doubt: string | undefined = 'The broker had not answered yet.';
    terminal.progress = () => 'Waiting';
    for (let pause = pauseMs.first; !signal.aborted; pause = Math.min(pause * 2, pauseMs.longest)) {
      const began = performance.now();
      const seen = await settle(look(signal));
      if (seen.ok && seen.value.result) {
        // One hit is the whole answer, however much of the queue was left unread.
        await finish(session, command, seen.value.result);
        return status.done;
      }
      if (signal.aborted) break;
      if (!seen.ok && !isKind(seen.error, ...passing)) throw seen.error;
      doubt = seen.ok ? seen.value.doubt : seen.error.message;
      // A long search rests as long as it ran.
      await settle(sleep(Math.max(pause, performance.now() - began), signal));
    }
    if (!timer.aborted) terminal.signal.throwIfAborted();
    const missing = isWatch ? 'The condition did not come to hold' : 'No message matched';
    throw new QueuescopeError('timeout', `${missing} within ${plural(seconds, 'second')}.`, doubt || undefined);
  },
};
