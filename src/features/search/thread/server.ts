import type { MessagePort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { bodyRuleFor } from '../../../model/body/hints';
import { BodyReader } from '../../../model/body/reader';
import { noSchemas, type Schemas } from '../../../model/body/schema';
import type { BrowsePlan, Dialect, DialledPort, ScanProtocol } from '../../../model/capabilities/scanning';
import type { BrokerKind, Endpoint } from '../../../model/connection/endpoint';
import { withinTime } from '../../../model/masking/timeLimit';
import { overLimit, QueuescopeError } from '../../../base/errors';
import { asBuffer } from '../../../base/bytes';
import type { Budget, Item, ScanApi, Step, Task } from '../threadProtocol';
import { channelOver, toFailure } from '../threadProtocol';
import { browse } from '../../../transport/amqp/browser';
import { decodeMessage } from '../../../transport/amqp/codec';
import { AmqpConnection } from '../../../transport/amqp/connection';
import { browseCore } from '../../../transport/core/browser';
import { CoreConnection } from '../../../transport/core/connection';
import { Counting } from './counting';
import { Exporting } from './exporting';
import { Searching } from './searching';
import type { FeatureWorks, Work } from './work';

/** A step is reported after this long, or with this many hits or bytes of them, which the host takes in at once. */
const stepMs = 100;
const stepHits = 250;
const stepBytes = 4 * 1024 * 1024;
/** How long a regular expression may work on one message. */
const runawayMs = 2000;

const plainAmqp: Dialect = { decode: (raw) => decodeMessage(raw), originOf: () => null };

function workFor(task: Task, dialect: Dialect, reader: BodyReader, others: FeatureWorks): Work | undefined {
  switch (task.kind) {
    case 'search':
      return new Searching(task, dialect, reader);
    case 'export':
      return new Exporting(task, dialect, reader);
    case 'count':
      return new Counting(task, dialect, reader);
    case 'feature':
      return others[task.work]?.(task, dialect, reader);
  }
}

/** An error would lose its kind on the way to the host, so it travels as a `Failure`. */
export function serve(port: MessagePort, api: ScanApi): void {
  createBirpc(api, {
    ...channelOver(port),
    resolver:
      (_, method) =>
      (...args: unknown[]) =>
        (method.apply(api, args) as Promise<unknown>).catch((error: unknown) => Promise.reject(toFailure(error))), // eslint-disable-line @typescript-eslint/prefer-promise-reject-errors
  });
}

/** The scan thread. It serves one task at a time, which the host cancels by ending the thread. */
export class ScanServer implements ScanApi {
  private readonly signal = new AbortController().signal;
  private readonly connections = new Map<ScanProtocol, AmqpConnection | CoreConnection>();
  /** The connection that is being browsed. */
  private connection: AmqpConnection | CoreConnection | undefined;
  private work: Work | undefined;
  private browser: AsyncGenerator<Buffer[], void> | undefined;
  private coming: Promise<IteratorResult<Buffer[], void>> | undefined;
  private batch: Item[] = [];
  private at = 0;
  private schemas = noSchemas;

  constructor(
    private readonly dialects: Partial<Record<BrokerKind, Dialect>>,
    private readonly works: FeatureWorks = {},
  ) {}

  async dial(protocol: ScanProtocol, endpoint: Endpoint, clientPrefix: string): Promise<DialledPort> {
    await this.detach();
    await this.connections.get(protocol)?.close();
    const Connection = protocol === 'core' ? CoreConnection : AmqpConnection;
    const connection = await Connection.open(endpoint, clientPrefix, this.signal);
    this.connections.set(protocol, connection);
    const { clientId, place } = connection;
    return { clientId, place, containerId: 'rhea' in connection ? connection.rhea.container_id : undefined };
  }

  async hangUp(): Promise<void> {
    await this.detach();
    const open = [...this.connections.values()];
    this.connections.clear();
    await Promise.all(open.map((connection) => connection.close()));
  }

  async begin(task: Task, schemas: Schemas = this.schemas): Promise<void> {
    await this.detach();
    const dialect = this.dialects[task.profile.kind] ?? plainAmqp;
    this.schemas = schemas;
    this.work = workFor(task, dialect, new BodyReader(schemas, bodyRuleFor(task.profile, task.queue)), this.works);
  }

  async attach(protocol: ScanProtocol, plan: BrowsePlan): Promise<void> {
    await this.detach();
    const connection = (this.connection = this.connections.get(protocol));
    if (!connection) throw new QueuescopeError('internal', 'The scan has no connection.');
    this.browser =
      connection instanceof CoreConnection
        ? browseCore(connection, plan, this.signal)
        : browse(connection, plan, this.signal);
  }

  async feed(items: Item[]): Promise<void> {
    await this.detach();
    // A Buffer crosses between threads as a plain Uint8Array.
    this.batch = items.map((item) => (item instanceof Uint8Array ? asBuffer(item) : item));
  }

  async detach(): Promise<void> {
    const { browser, coming } = this;
    [this.browser, this.coming, this.batch, this.at] = [undefined, undefined, [], 0];
    // A generator cannot be ended while it waits, but a closed connection wakes it.
    if (coming) await this.connection?.close();
    await browser?.return();
  }

  async step(budget: Budget): Promise<Step> {
    const step: Step = { seen: 0, hits: [], flaws: {}, state: 'more' };
    const slice = { bytes: 0, until: performance.now() + stepMs, over: false };
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<null>((resolve) => (timer = setTimeout(resolve, stepMs, null)));
    try {
      const { work } = this;
      if (!work) throw new QueuescopeError('internal', 'The scan has no task.');
      while (step.state === 'more' && !slice.over) {
        if (this.at < this.batch.length) {
          if (work.mayRunAway) withDeadline(() => this.workOn(work, budget, step, slice));
          else this.workOn(work, budget, step, slice);
        } else if (!this.browser) step.state = 'end';
        else if (!(await this.refill(this.browser, late))) break;
      }
      work.flush?.(step);
    } catch (error) {
      step.failure = toFailure(error);
    } finally {
      clearTimeout(timer);
    }
    return step;
  }

  /** Resolves to false where the step's time ran out first. */
  private async refill(browser: AsyncGenerator<Buffer[], void>, late: Promise<null>): Promise<boolean> {
    [this.batch, this.at] = [[], 0];
    const next = await Promise.race([late, (this.coming ??= browser.next())]);
    if (!next) return false;
    this.coming = undefined;
    if (next.done) this.browser = undefined;
    else this.batch = next.value;
    return true;
  }

  private workOn(work: Work, budget: Budget, step: Step, slice: { bytes: number; until: number; over: boolean }): void {
    for (let item; !slice.over && (item = this.batch[this.at]); this.at++) {
      if (step.seen >= budget.scanned || step.hits.length >= budget.results || slice.bytes >= budget.bytes) {
        step.state = 'full';
        return;
      }
      const bytes = work.visit(item, step);
      step.seen++;
      slice.bytes += bytes;
      // Reading the clock costs as much as scanning a small message.
      if (bytes > 0 || work.mayRunAway || step.seen % 64 === 0) {
        slice.over = step.hits.length >= stepHits || slice.bytes >= stepBytes || performance.now() > slice.until;
      }
    }
  }
}

function withDeadline(work: () => void): void {
  if (withinTime(runawayMs, () => (work(), true))) return;
  const problem = `The regular expression ran for ${runawayMs / 1000} s on one message, and was stopped.`;
  throw overLimit(problem, 'Take out repeats within repeats, such as (a+)+.');
}
