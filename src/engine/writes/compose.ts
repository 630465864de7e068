import { join } from 'node:path';
import { toQueuescopeError } from '../../base/errors';
import type { Feature, Foundation } from '../engine';
import { JobFiles } from '../jobs/jobFiles';
import { JobStore } from '../jobs/jobStore';
import { CopyContents } from '../copies/copyContents';
import { SafetyCopies } from '../copies/safetyCopies';
import { allActions } from './allActions';
import { Aftermath } from './aftermath';
import { BrokerAccess } from './brokerAccess';
import { writeCommands } from '../../features/jobs/commands';
import { runDueJob } from './dueJob';
import { Execution } from './execution';
import { operationSettings, type OperationsHost } from './host';
import { JobConnections } from './jobConnections';
import { Jobs } from './jobs';
import { KnownBrokers } from './knownBrokers';
import { WritePipeline } from './writePipeline';
import { Resuming } from './resuming';
import { Schedule } from './schedule';

export interface Writes extends Feature {
  operations: WritePipeline;
  jobs: Jobs;
  copies: SafetyCopies;
  contents: CopyContents;
  connections: JobConnections;
}

/** A report outlives its safety copy, whose restore needs it, by this long. */
const reportDays = 30;
const tidyAfterMs = 60_000;
const dayMs = 24 * 60 * 60 * 1000;

export function composeOperations(foundation: Foundation): Writes {
  const { readAccess, refs, reads, audit, registry, state, log } = foundation;
  const host: OperationsHost = {
    storageFolder: foundation.host.storage,
    state,
    settings: () => operationSettings((key) => foundation.host.settings(key)),
    confirm: (confirmation) => foundation.host.confirm(confirmation),
    ask: (question) => foundation.host.ask(question),
  };
  const files = new JobFiles(join(host.storageFolder, 'jobs'));
  const store = new JobStore(files, audit);
  const copies = new SafetyCopies(host, audit);
  const known = new KnownBrokers(state);
  const access = new BrokerAccess(readAccess, refs, reads.messages, host, known);
  const aftermath = new Aftermath(store, access, audit);
  const connections = new JobConnections(registry, readAccess);
  const contents = new CopyContents(foundation, copies, store, connections);
  const execution = new Execution(readAccess, store, audit, aftermath);
  const operations: WritePipeline = new WritePipeline(allActions({ foundation, copies, contents, store, aftermath }), {
    ...{ readAccess, access, execution, store, audit, known, host, log },
    scheduled: (job) => schedule.arm(job),
  });
  const schedule: Schedule = new Schedule(
    store,
    registry,
    (held, caller) => runDueJob({ operations, access, execution, files }, held, caller),
    log,
  );
  const resuming = new Resuming(store, operations, access, aftermath, connections);
  const jobs = new Jobs(store, schedule, operations, resuming, execution, audit);
  schedule.start();

  const tidy = async () => {
    const kept = new Set((await copies.list()).map(({ job }) => job));
    await store.prune(Date.now() - (host.settings().safetyCopyDays + reportDays) * dayMs, kept);
  };
  const tidying = setTimeout(() => {
    tidy().catch((error: unknown) => log.warn(`Removing old jobs: ${toQueuescopeError(error).message}`));
  }, tidyAfterMs).unref();

  return {
    operations,
    jobs,
    copies,
    contents,
    connections,
    commands: writeCommands({ operations, jobs, copies, contents, connections }),
    dispose() {
      clearTimeout(tidying);
      schedule.dispose();
      for (const held of store.heldHere()) held.stop.abort('interrupted');
    },
  };
}
