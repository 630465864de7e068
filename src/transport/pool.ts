import { cancelled, isKind, type QueuescopeError, toQueuescopeError } from '../base/errors';

export interface Pooled {
  readonly failure: QueuescopeError | null;
  destroy(reason: QueuescopeError): void;
  close(): Promise<void>;
}

/** Lends each job a connection of its own, so that cancelling or holding back one job leaves the others alone. */
export class ConnectionPool<Connection extends Pooled> {
  private spare: { connection: Connection; timer: NodeJS.Timeout } | null = null;
  private readonly lent = new Set<Connection>();
  private refusedLogin: QueuescopeError | null = null;
  private closed = false;

  constructor(
    private readonly dial: (signal: AbortSignal) => Promise<Connection>,
    private readonly idleMs = 15_000,
  ) {}

  /** Once a login was refused this rejects without dialling, since brokers lock out a user who keeps failing. */
  async take(signal: AbortSignal): Promise<Connection> {
    if (this.refusedLogin) throw this.refusedLogin;
    const spare = this.takeSpare();
    try {
      const connection = spare && !spare.failure ? spare : await this.dial(signal);
      if (this.closed) {
        await connection.close();
        throw cancelled();
      }
      this.lent.add(connection);
      return connection;
    } catch (error) {
      if (isKind(error, 'login')) this.refusedLogin = toQueuescopeError(error);
      throw error;
    }
  }

  giveBack(connection: Connection): void {
    this.lent.delete(connection);
    if (connection.failure || this.spare || this.closed) return void connection.close();
    const timer = setTimeout(() => void this.takeSpare()?.close(), this.idleMs);
    this.spare = { connection, timer };
  }

  /** Makes the next `take` dial and log in afresh. For when the user asks to try again. */
  async reset(): Promise<void> {
    this.refusedLogin = null;
    await this.takeSpare()?.close();
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const connection of this.lent) connection.destroy(cancelled());
    await this.takeSpare()?.close();
  }

  private takeSpare(): Connection | undefined {
    const spare = this.spare;
    this.spare = null;
    clearTimeout(spare?.timer);
    return spare?.connection;
  }
}
