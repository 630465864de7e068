import * as vscode from 'vscode';
import { listOf, plural } from '../../../base/text';
import type { Invocation } from '../../../workbench/commands/invocation';
import { listed, pickConnection, queueChoice } from '../../../workbench/commands/pickers';
import type { Workbench } from '../../../workbench/workbench';
import { pick } from '../../../workbench/prompts/ask';
import { inform, warn } from '../../../workbench/prompts/notify';
import { withCancellableProgress } from '../../../workbench/prompts/progress';
import type { Writing } from '../../../workbench/writes/writing';
import { askExportFile } from '../../search/ui';
import type { JobOffer, JobOffers } from './jobOffers';
import { askConnection, askJob } from './jobQuestions';

/** Restore, Restore To, Export and Discard, on a job's safety copy. */
export function addCopyCommands({ commands, engine }: Workbench, writing: Writing, offers: JobOffers): void {
  const { writes, registry, reads } = engine;

  const copied = (has: (offer: JobOffer) => unknown) => () => offers.jobsWith(({ safetyCopy }) => safetyCopy, has);
  const withCopy = copied(({ copy }) => copy);
  const restorable = copied(({ copyState }) => copyState?.restorable);
  const askCopy = (call: Invocation, placeholder: string) =>
    askJob(call, placeholder, 'There is no safety copy. One is kept before messages are removed.', withCopy);
  const askRestorable = (call: Invocation) =>
    askJob(call, 'Restore the messages of which job?', 'No safety copy has anything left to restore.', restorable);

  commands.present('restore', {
    ask: async (call) => askConnection(call, writes, await askRestorable(call)),
    around: (call, run) => writing.follow(call.args, run),
  });

  commands.add('restoreTo', async (call) => {
    const job = await writes.jobs.get(await askRestorable(call));
    const from = (await writes.copies.manifest(job.id)).queues.map(({ name }) => name);
    const usual = await writes.connections.find(job);
    const { id: connection, name } = await pickConnection(registry.list(), usual, 'Restore To');
    const choices = reads.snapshots.read({ connection }, call.caller, 5000).then(({ queues }) => {
      const exist = from.every((each) => queues.some((queue) => queue.name === each));
      const description = `the original name${exist ? '' : ' · will be created'}`;
      const others = listed(queues).filter((queue) => from.length > 1 || queue.name !== from[0]);
      const original = { label: listOf(from), icon: 'discard', description, value: undefined };
      return [original, ...others.map((queue) => queueChoice(queue, queue.name))];
    });
    const target = await pick<string | undefined>(choices, {
      title: `Restore To: ${name}`,
      placeholder: 'Which queue?',
    });
    const node = connection === job.connectionId ? (job.node ?? undefined) : undefined;
    return writing.run('restore', { job: job.id, connectionId: connection, node, target });
  });

  commands.present('exportSafetyCopy', {
    ask: (call) => askCopy(call, 'Export the copy of which job?'),
    async around(call) {
      const [job = '', given] = [call.text('job'), call.text('file')];
      const [queue] = (await writes.copies.manifest(job)).queues;
      const request = { file: given ?? (await askExportFile(queue?.name ?? job)), picked: given === undefined };
      const result = await withCancellableProgress('Exporting the safety copy', (signal) =>
        writes.contents.export(job, request, { signal, interactive: true }),
      );
      const text = `Exported ${plural(result.written, 'message')} to ${vscode.workspace.asRelativePath(result.file)}.`;
      void (result.reason ? warn(`${text} ${result.reason}`, 'Open') : inform(text, 'Open')).then(
        (open) => open && vscode.commands.executeCommand('vscode.open', vscode.Uri.file(result.file)),
      );
      return result;
    },
  });

  commands.present('discardSafetyCopy', {
    ask: (call) => askCopy(call, 'Discard the copy of which job?'),
    around: (call, run) => run(call.caller),
  });
}
