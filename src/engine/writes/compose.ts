import { join } from 'node:path';
import { dayMs } from '../../base/time';
import { toQueuescopeError } from '../../base/errors';
import type { JobReport } from '../../model/job';
import type { ReadSide } from '../readSide';
import { JobFiles } from '../jobs/jobFiles';
import { JobStore } from '../jobs/jobStore';
import { CopyContents } from '../copies/copyContents';
import { SafetyCopies } from '../copies/safetyCopies';
import type { ScopedSessions } from '../connections/scopedSessions';
import type { Action, WriteOptions } from './action';
import { JobRecovery } from './jobRecovery';
import { BrokerAccess } from './brokerAccess';
import { runDueJob } from './dueJob';
import { Execution } from './execution';
import { writeSettings } from './settings';
import { JobConnections } from './jobConnections';
import { cancelJob } from './cancelling';
import { KnownBrokers } from './knownBrokers';
import { Leftovers } from './leftovers';
import { WritePipeline } from './writePipeline';
import { Resuming } from './resuming';
import { Schedule } from './schedule';

export interface Writes {
  pipeline: WritePipeline;
  /** The jobs of every window, to read. */
  jobs: Pick<
    JobStore,
    'list' | 'get' | 'report' | 'items' | 'causes' | 'effectsOf' | 'takeNews' | 'onDidChange' | 'onDidStart'
  >;
  schedule: Pick<Schedule, 'look' | 'missedJobs' | 'runNow' | 'onDidMiss'>;
  resuming: Resuming;
  copies: SafetyCopies;
  contents: CopyContents;
  connections: JobConnections;
  cancel(job: string, options?: WriteOptions): Promise<JobReport>;
  dispose(): void;
}

/** A report outlives its safety copy, whose restore needs it, by this long. */
const reportDays = 30;
const tidyAfterMs = 60_000;

export function composeWrites(engine: ReadSide, sessions: ScopedSessions, actions: readonly Action[]): Writes {
  const { host, readAccess, refs, audit, registry, renames } = engine;
  const { state, log } = host;
  const files = new JobFiles(join(host.storage, 'jobs'));
  const store = new JobStore(files, audit, (job) => actions.find(({ name }) => name === job.action) ?? {});
  const copies = new SafetyCopies(host, audit);
  const known = new KnownBrokers(state);
  renames.onDidRename((rename) => known.followRename(rename));
  const forActions = () => ({ engine, refs, copies, contents, store, recovery });
  const connections = new JobConnections(registry, readAccess);
  const access: BrokerAccess = new BrokerAccess(sessions, known, connections, forActions);
  const recovery = new JobRecovery(store, access);
  const contents = new CopyContents(engine, copies, store, connections);
  const execution = new Execution(readAccess, store, recovery);
  const schedule: Schedule = new Schedule(store, engine, (...due) => runDueJob(pipeline, parts, ...due), log);
  const parts = { engine, readAccess, access, execution, schedule, store, audit, known, host };
  const pipeline = new WritePipeline(actions, parts);
  if (!host.isBrief) schedule.start();
  const leftovers = new Leftovers(actions, { store, access, recovery, log });
  sessions.sessions.onDidConnect(({ connection, adapter }) => {
    // Only such a broker is read through scratch queues.
    if (!host.isBrief && adapter.reads.browsing?.listsNoContent) leftovers.sweep(connection);
  });

  const tidy = async () => {
    const kept = new Set((await copies.list()).map(({ job }) => job));
    await store.prune(Date.now() - (writeSettings(host).safetyCopyDays + reportDays) * dayMs, kept);
  };
  const tidying = setTimeout(() => {
    tidy().catch((error: unknown) => log.warn(`Removing old jobs: ${toQueuescopeError(error).message}`));
  }, tidyAfterMs).unref();

  return {
    pipeline,
    jobs: store,
    schedule,
    resuming: new Resuming(store, pipeline, access, recovery, connections),
    copies,
    contents,
    connections,
    cancel: (job, options) => cancelJob(store, job, options),
    dispose() {
      clearTimeout(tidying);
      schedule.dispose();
      leftovers.dispose();
      for (const held of store.heldHere()) held.stop.abort('interrupted');
    },
  };
}
