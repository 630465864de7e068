import { settle } from '../base/errors';
import { Poller } from '../base/poller';
import { plural } from '../base/text';
import { readUntil } from '../base/waiting';
import { watchService, type Alert } from '../features/watches';
import { hasEnded, type Job } from '../model/job';
import { untilStopped, type OwnCommand } from './ownCommand';
import { placeOf } from './runCommand';
import { status } from './status';
import { safeJson } from './terminal';

/** How soon it learns of a change to the connection file, the watches or the schedule. */
const rereadMs = 2000;

export const worker: OwnCommand = {
  name: 'worker',
  description: 'Runs scheduled jobs and watches until it is stopped, and prints each alert and job as a line of JSON.',
  isWorker: true,
  arguments: {},
  async run(session) {
    const { engine, terminal, caller } = session;
    const { registry, writes } = engine;
    if (registry.list().length === 0) placeOf(session);
    const watches = engine.get(watchService);
    const print = (event: string, facts: object) =>
      terminal.print(safeJson({ time: new Date().toISOString(), event, ...facts }));
    const printAlert = (event: string, { connection, node, watch, text }: Alert) => {
      const what = watch && { [watch.kind]: watch.name, condition: watch.condition, watch: watch.id };
      return print(event, { connection: registry.find(connection)?.profile.name, node, ...what, text });
    };
    const printJob = (event: string, job: Job) => {
      const { id, connection, queue, title, done, skipped, failed, unknown, notes } = job;
      return print(event, {
        connection,
        queue,
        job: id,
        title,
        status: job.status,
        done,
        skipped,
        failed,
        unknown,
        notes,
      });
    };

    let raised: Alert[] = [];
    const tellAlerts = () => {
      const [before, now] = [raised, watches.alerts()];
      const lacks = (alerts: Alert[], { connection, key }: Alert) =>
        !alerts.some((each) => each.connection === connection && each.key === key);
      raised = now;
      for (const alert of before) if (lacks(now, alert)) void printAlert('cleared', alert);
      for (const alert of now) if (lacks(before, alert)) void printAlert('alert', alert);
    };
    watches.onDidChange(tellAlerts);
    tellAlerts();

    /** The jobs that this process has taken up, and whose end it has not printed. */
    const open = new Set<string>();
    const told = new Set<string>();
    const tellOnce = (event: string, job: Job) => {
      if (!told.has(`${event} ${job.id}`)) void printJob(event, job);
      told.add(`${event} ${job.id}`);
    };
    writes.schedule.onDidMiss((job) => tellOnce('missed', job));
    writes.jobs.onDidStart(({ job }) => open.add(job.id));
    const tellEnd = async (id: string) => {
      const job = await writes.jobs.get(id);
      if (!hasEnded(job)) return;
      open.delete(id);
      tellOnce('job', job);
    };
    writes.jobs.onDidChange((id) => void settle(tellEnd(id)));
    for (const job of await writes.schedule.missedJobs()) if (!hasEnded(job)) tellOnce('missed', job);

    const scheduled = (await writes.jobs.list()).filter(
      (job) => job.status === 'scheduled' && registry.find(job.connectionId),
    );
    const needed = new Set([
      ...watches.list().map(({ connection }) => connection),
      ...scheduled.map((job) => job.connectionId),
    ]);
    // Nobody will be there to type a password later.
    for (const connection of caller.interactive ? needed : [])
      await settle(engine.reads.snapshots.read({ connection }, caller));

    const rereading = new Poller(
      async () => {
        await engine.connectionFiles.load();
        watches.reread();
        await writes.schedule.look();
      },
      () => rereadMs,
    );
    rereading.start();
    terminal.tell(
      `Running ${plural(watches.list().length, 'watch', 'watches')} and ${plural(scheduled.length, 'scheduled job')}. Ctrl-C stops.`,
    );
    await untilStopped(terminal.signal);
    rereading.stop();
    for (const id of open) await settle(writes.cancel(id));
    await readUntil(
      () => open.size,
      (size) => size === 0,
      { withinMs: 60_000 },
    );
    return status.done;
  },
};
