import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { cancelled, toQueuescopeError } from '../core/errors';
import { brokerXml } from './brokerXml';
import type { Progress } from './downloads';
import { brokerReady, downloadArtemis, launchArguments, writeInstance } from './embeddedArtemis';
import { freePorts } from './freePorts';
import { JavaProcess, smallJvm } from './javaProcess';
import { findJava } from './programs';
import { openShop } from './shop';
import { shopLayout } from './shopLayout';

export interface LabConnection {
  name: string;
  managementUrl: string;
  amqpUrl: string;
  user: string;
  password: string;
}

export interface Lab {
  connection: LabConnection;
  pid: number | undefined;
  /** Resolves when the broker has gone and its data with it, whether or not anyone asked. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

async function newConnection(): Promise<LabConnection> {
  const [management, amqp] = await freePorts(2);
  return {
    name: 'Lab',
    managementUrl: `http://127.0.0.1:${management}/jolokia`,
    amqpUrl: `amqp://127.0.0.1:${amqp}`,
    user: 'lab',
    password: randomBytes(18).toString('hex'),
  };
}

/**
 * Starts a local Artemis that holds a small shop. `signal` cancels the start, which then leaves nothing behind.
 * `reuse` gives it the ports and the login of a lab that has stopped.
 */
export async function startLab(signal: AbortSignal, progress: Progress, reuse?: LabConnection): Promise<Lab> {
  const java = await findJava(signal);
  const libraries = await downloadArtemis('2.57.0', ['amqp', 'stomp', 'mqtt'], signal, progress);
  const connection = reuse ?? (await newConnection());
  const { user, password } = connection;
  const port = Number(new URL(connection.amqpUrl).port);

  progress('Starting Artemis');
  const folder = await mkdtemp(path.join(os.tmpdir(), 'queuescope-lab-'));
  const shop = new AbortController();
  const closeShop = (): void => shop.abort();
  let broker: JavaProcess | undefined;
  const cleanUp = async (): Promise<void> => {
    closeShop();
    await (broker?.discard() ?? rm(folder, { recursive: true, force: true }));
  };
  signal.addEventListener('abort', closeShop);
  try {
    await writeInstance(folder, {
      brokerXml: brokerXml({ name: 'shop', port, ...shopLayout }),
      users: [{ user, password, role: 'amq' }],
      managementPort: Number(new URL(connection.managementUrl).port),
    });
    broker = new JavaProcess(java, [...smallJvm, '-Xmx768m', ...launchArguments(libraries)], folder);
    await broker.waitForLog(brokerReady, signal);
    progress('Filling the queues');
    await openShop({ port, user, password }, shop.signal);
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
