import { invalid, notFound, overLimit, unsafe } from '../../base/errors';
import { formatBytes, formatCount, plural } from '../../base/text';
import type { Fetcher } from '../../model/capabilities/fetching';
import type { ItemResult } from '../../model/job';
import type { MessageRow } from '../../model/message/message';
import { nameArgument } from '../../engine/commands/command';
import { defineAction, needsOn } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { howMany, isLive, itemsOf, nameOf, select, selectionArguments } from '../repair';
import { fetchedFile } from './fetchedFile';
import { fetchingOf, throughScratchQueue, withScratchQueue } from './scratch';

const { queue, refs, failure, selector, all, limit } = selectionArguments;
const purpose = 'Fetching bodies';
const file = nameArgument
  .optional()
  .describe('A new `.messages.jsonl` file to export them to. The command line needs one.');

export const fetchBodies = defineAction({
  ...throughScratchQueue,
  name: 'fetchBodies',
  title: 'Fetch Bodies…',
  description: 'Reads copies of messages through a scratch queue, where they cannot be browsed.',
  label: 'Fetch Bodies',
  icon: 'cloud-download',
  order: 5,
  on: ['message'],
  buttonAt: { messageRows: true, matching: 'Fetch' },
  words: { label: 'Fetch', verb: 'fetch', done: 'fetched' },
  arguments: { queue, refs, failure, selector, all, limit, file },
  storable: { anywhere: ['all', 'limit', 'scratch'] },
  about: ({ queue }) => ({ queue }),
  unavailableReason: (context, queue) => Promise.resolve(fetchingOf(context).unavailableReason('fetch', queue)),

  async plan(context, args) {
    const fetching = fetchingOf(context);
    const { limits } = fetching;
    const { isBrief } = context.engine.host;
    if (isBrief && args.file === undefined)
      throw invalid(
        'Fetched bodies are kept in memory, which ends with this command.',
        'Give "file" to export them to.',
      );
    const queue = await context.reads.inventory.queue(args.queue, context.signal);
    const write = args.file === undefined ? undefined : await fetchedFile(context, queue, args.file);
    const most = Math.min(args.limit ?? Infinity, limits.messages + 1);
    const { entries, needs, chosen } = await select(context, queue, { ...args, limit: most }, ['waiting'], false);
    if (entries.length === 0) throw notFound(`No message on ${nameOf(queue)} is there to fetch.`);
    const rows = entries.filter(isLive).map(({ row }) => row);
    if (rows.length > limits.messages || rows.reduce((sum, { size }) => sum + (size ?? 0), 0) > limits.bytes) {
      const problem = `One fetch takes at most ${formatCount(limits.messages)} messages and ${formatBytes(limits.bytes)}.`;
      throw overLimit(problem, 'Pick some, or give a selector or a limit.');
    }
    const fetched: MessageRow[] = [];
    const { removal, ...plan } = withScratchQueue(context, async (job, scratch) => {
      let fetcher: Fetcher | undefined;
      try {
        for (const [item, entry] of entries.entries()) {
          if (!isLive(entry)) continue;
          let result = undefined as ItemResult | undefined;
          await job.attempt([item], async (signal) => {
            fetcher ??= await fetching.open(scratch, queue, rows, signal);
            return (result = await fetcher.fetch(entry.row, signal));
          });
          if (result?.outcome === 'done') fetched.push(entry.row);
          if (result?.outcome === 'failed') throw unsafe('The fetch stopped at a message that it could not read.');
        }
      } finally {
        await fetcher?.close();
      }
    });
    const minutes = Math.round(rows.length / limits.perMinute);
    return {
      ...plan,
      run: (job) => plan.run(job).then(() => write?.(job, fetched)),
      title: `Fetch ${howMany(context, entries)} from ${nameOf(queue)}`,
      notes: sentences(
        `The broker copies ${rows.length === 1 ? 'it' : 'each'} to a new scratch queue, to be read there. ${queue.name} stays as it is.`,
        removal,
        write && `What is fetched is exported to ${args.file}.`,
        !isBrief &&
          `What is fetched can be opened, searched and exported in this window for ${plural(limits.minutes, 'minute')}.`,
        minutes > 1 && `This takes about ${plural(minutes, 'minute')}.`,
      ),
      items: await itemsOf(context, entries),
      chosen: args.refs || args.failure || args.limit ? chosen : args.selector === undefined ? 'all' : 'a selector',
      needs: [...needs, ...needsOn([queue.name], 'browse', purpose), ...needsOn([queue.name], 'payload', purpose)],
    };
  },
});
