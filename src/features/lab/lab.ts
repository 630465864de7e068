import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { cancelled, toQueuescopeError } from '../../base/errors';
import type { ReportProgress } from './downloads';
import { freePorts } from './freePorts';
import { JavaProcess, smallJvm } from './javaProcess';
import { type LabKind, labs, usualLab } from './kinds';
import { findJava } from './programs';
import { portOf, type Recipe, recipes } from './recipes';

export interface LabConnection {
  name: string;
  managementUrl: string;
  brokerUrl: string;
  amqpUrl: string;
  user: string;
  password: string;
  kind?: LabKind;
  configFile?: string;
}

export interface Lab {
  connection: LabConnection;
  pid: number | undefined;
  /** Resolves when the broker has gone and its data with it, whether or not anyone asked. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

async function newConnection({ sharesPort }: Recipe): Promise<LabConnection> {
  const [management, amqp, jms = amqp] = await freePorts(sharesPort ? 2 : 3);
  return {
    name: 'Lab',
    managementUrl: `http://127.0.0.1:${management}/jolokia`,
    brokerUrl: `tcp://127.0.0.1:${jms}`,
    amqpUrl: `amqp://127.0.0.1:${amqp}`,
    user: 'lab',
    password: randomBytes(18).toString('hex'),
  };
}

/**
 * Starts a local broker that holds a small shop. `signal` cancels the start, which then leaves nothing behind.
 * `reuse` gives it the ports and the login of a lab that has stopped.
 */
export async function startLab(
  signal: AbortSignal,
  progress: ReportProgress,
  reuse?: LabConnection,
  kind: LabKind = reuse?.kind ?? usualLab,
): Promise<Lab> {
  const recipe = recipes[kind];
  const java = await findJava(signal);
  const libraries = await recipe.download(java, signal, progress);
  const connection = { ...(reuse ?? (await newConnection(recipe))) };

  progress(`Starting ${labs[kind].label}`);
  const folder = await mkdtemp(path.join(os.tmpdir(), 'queuescope-lab-'));
  const shop = new AbortController();
  setMaxListeners(0, shop.signal);
  const closeShop = (): void => shop.abort();
  let broker: JavaProcess | undefined;
  const cleanUp = async (): Promise<void> => {
    closeShop();
    await (broker?.discard() ?? rm(folder, { recursive: true, force: true }));
  };
  signal.addEventListener('abort', closeShop);
  try {
    const site = { ...connection, folder, port: portOf(connection.amqpUrl) };
    const { args, configFile } = await recipe.install(site, libraries);
    if (configFile) Object.assign(connection, { kind, configFile });
    broker = new JavaProcess(java, [...smallJvm, '-Xmx768m', ...args], folder);
    await broker.waitForLog(recipe.ready, signal);
    progress('Filling the queues');
    await recipe.fill(site, shop.signal);
    signal.throwIfAborted();
  } catch (error) {
    await cleanUp();
    throw signal.aborted ? cancelled() : toQueuescopeError(error);
  } finally {
    signal.removeEventListener('abort', closeShop);
  }
  // A folder that cannot be removed is left to the system, as it lies among the temporary files.
  const ended = broker.exited.then(cleanUp).catch(() => undefined);
  return { connection, pid: broker.pid, ended, stop: () => broker.end('SIGKILL').then(() => ended) };
}
