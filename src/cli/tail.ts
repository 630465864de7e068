import * as z from 'zod';
import { isKind, settle } from '../base/errors';
import { plural } from '../base/text';
import { sleep } from '../base/waiting';
import { openTailMessage, readTail, startTail, stopTail } from '../features/tail';
import type { OwnCommand } from './ownCommand';
import { checkUsage, placeOf } from './runCommand';
import { status } from './status';
import { safeJson } from './terminal';

const readEveryMs = 250;

/** A tail ends with its process, so here one command does what four do in the editor. */
export const tail: OwnCommand = {
  name: startTail.name,
  description: 'Prints what reaches an address or a queue, a message a line, until it is stopped.',
  arguments: { ...startTail.arguments, filter: readTail.arguments.filter ?? z.never() },
  async run(session, { filter, ...given }) {
    const { engine, terminal, caller } = session;
    checkUsage(startTail, given);
    const place = placeOf(session);
    // The last read and the stop come after Ctrl-C.
    const lasting = { signal: new AbortController().signal, interactive: false };
    const { address, notes } = startTail.result.parse(
      await engine.api.run(startTail.name, { ...place, ...given }, caller),
    );
    const run = (name: string, args?: object) => engine.api.run(name, { ...place, address, ...args }, lasting);
    terminal.tell([`Tailing ${address}. Ctrl-C stops.`, ...notes].join('\n'));

    let printed = new Set<string>();
    const printNew = async () => {
      const reading = readTail.result.parse(await run(readTail.name, { filter }));
      for (const row of reading.rows.toReversed()) {
        if (printed.has(row.ref) || terminal.isUnread) continue;
        const whole = await settle(run(openTailMessage.name, { ref: row.ref }));
        if (!whole.ok && !isKind(whole.error, 'policy', 'not-found')) throw whole.error;
        await terminal.print(safeJson(whole.ok ? whole.value : { messageId: row.messageId, time: row.time }));
      }
      printed = new Set(reading.rows.map(({ ref }) => ref));
      return reading;
    };
    try {
      let [reading, seen, unseen] = [await printNew(), 0, 0];
      for (let isLast = false; ; reading = await printNew()) {
        // The buffer lets go of printed messages all the time. Only those that it dropped unread are missing.
        unseen += Math.max(0, reading.dropped - seen);
        seen = reading.received;
        if (isLast || !reading.running) break;
        isLast = !(await settle(sleep(readEveryMs, terminal.signal))).ok;
      }
      if (!reading.running) return (terminal.warn(reading.reason ?? 'The tail has ended.'), status.failed);
      const lacking = unseen + reading.missed + reading.leftOut;
      if (lacking === 0) return status.done;
      terminal.warn(`The tail missed or left out ${plural(lacking, 'message')}.`);
      return status.partial;
    } finally {
      await settle(run(stopTail.name));
    }
  },
};

/** They work on a tail that another call has started, which a terminal cannot keep. */
export const partsOfTail: readonly string[] = [readTail.name, openTailMessage.name, stopTail.name];
