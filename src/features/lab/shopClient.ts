import { once } from 'node:events';
import rhea, { type Connection, type EventContext, type Message, type Receiver, type Sender } from 'rhea';
import { QueuescopeError } from '../../base/errors';

export interface AmqpLogin {
  port: number;
  user: string;
  password: string;
}

/** One of the shop's applications: an AMQP connection that lasts until `signal` aborts. */
export class ShopClient {
  private readonly connection: Connection;
  private readonly failure = new AbortController();
  private readonly senders = new Map<string, Sender>();

  constructor(
    name: string,
    { port, user, password }: AmqpLogin,
    private readonly signal: AbortSignal,
  ) {
    signal.throwIfAborted();
    const container = rhea.create_container({ id: name });
    // Users close the shop's consumers and delete its queues. That fails a step that waits, and nothing else.
    for (const event of ['error', 'protocol_error', 'disconnected', 'rejected']) {
      container.on(event, () =>
        this.failure.abort(new QueuescopeError('broker', `The lab's ${name} failed (${event}).`)),
      );
    }
    this.connection = container.connect({ host: '127.0.0.1', port, username: user, password, reconnect: false });
    signal.addEventListener('abort', () => this.connection.close(), { once: true });
  }

  private async until(link: Sender | Receiver, event: string, done: () => boolean): Promise<void> {
    const signal = AbortSignal.any([this.signal, this.failure.signal]);
    const late = new QueuescopeError('timeout', "The lab's broker did not take its sample messages in time.");
    const timer = setTimeout(() => this.failure.abort(late), 120_000);
    try {
      while (!done()) await once(link, event, { signal });
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      clearTimeout(timer);
    }
  }

  private sender(address: string): Sender {
    const sender = this.senders.get(address) ?? this.connection.open_sender({ target: { address } });
    this.senders.set(address, sender);
    return sender;
  }

  /** Resolves once the broker has accepted them all. Takes fewer than 2,048, which is what a session buffers. */
  async send(address: string, messages: Message[]): Promise<void> {
    const sender = this.sender(address);
    const deliveries = messages.map((message) => sender.send(message));
    await this.until(sender, 'accepted', () => deliveries.every((delivery) => delivery.remote_settled));
  }

  /** Drops the message if the broker gives no credit, as when a user has blocked the address. */
  offer(address: string, message: Message): void {
    const sender = this.sender(address);
    if (this.connection.is_open() && sender.is_open() && sender.sendable()) sender.send(message);
  }

  manage(queue: string, operation: 'pause' | 'disable'): Promise<void> {
    const application_properties = { _AMQ_ResourceName: `queue.${queue}`, _AMQ_OperationName: operation };
    return this.send('activemq.management', [{ application_properties, body: '[]' }]);
  }

  /** A consumer that acknowledges all that it gets. */
  async consume(address: string, selector?: string): Promise<void> {
    const filter = selector ? rhea.filter.selector(selector) : undefined;
    const receiver = this.connection.open_receiver({ source: { address, capabilities: ['queue'], filter } });
    await this.until(receiver, 'receiver_open', () => receiver.is_open());
  }

  async reject(address: string, count: number): Promise<void> {
    const receiver = await this.hold(address, count, ({ delivery }) => delivery?.reject());
    // The broker answers the detach only after it has dealt with the rejections, which rhea writes a turn later.
    await new Promise(setImmediate);
    receiver.close();
    await this.until(receiver, 'receiver_close', () => receiver.is_closed());
  }

  /** A consumer that takes `count` messages, and settles none unless `handle` does. */
  async hold(address: string, count: number, handle?: (context: EventContext) => void): Promise<Receiver> {
    const source = { address, capabilities: ['queue'] };
    const receiver = this.connection.open_receiver({ source, credit_window: 0, autoaccept: false });
    let taken = 0;
    receiver.on('message', (context: EventContext) => {
      taken++;
      handle?.(context);
    });
    receiver.add_credit(count);
    await this.until(receiver, 'message', () => taken >= count);
    return receiver;
  }
}
