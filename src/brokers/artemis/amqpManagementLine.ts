import type { Endpoint } from '../../model/connection/endpoint';
import { cancelled, isKind, QueuescopeError, settle, toQueuescopeError, unwrap } from '../../base/errors';
import { AmqpConnection } from '../../transport/amqp/connection';
import { type AmqpReply, type AmqpRequest, Requester } from '../../transport/amqp/requester';
import { CoreConnection } from '../../transport/core/connection';
import { isManagementAddress } from '../../transport/core/queueQuery';
import { amqpUrlOf } from '../../transport/messagingUrls';
import { ownClientPrefix } from '../../transport/ownClient';
import { attributeRequest, managementAddress, notPermitted, outcomeOf } from './amqpManagementCodec';
import { broker, missingResource } from './management';
import { managementClientPrefix } from './node';

/** Other operators see our connection and its reply queue, so an unused one is closed. */
const idleMs = 60_000;

/** The connection that carries management requests. It is dialled again when needed, and only ever to one broker. */
export class ManagementLine {
  private current: Requester | undefined;
  private dialling: Promise<Requester> | undefined;
  private nodeId: unknown;
  private readonly closing = new AbortController();
  private readonly idle = setTimeout(() => this.current?.retire(), idleMs).unref();

  constructor(private readonly endpoint: Endpoint) {}

  get replyQueue(): string | undefined {
    return this.current?.replyTo;
  }

  async exchange(requests: readonly AmqpRequest[], signal: AbortSignal): Promise<AmqpReply[]> {
    const requester = await this.open(signal);
    this.idle.refresh();
    return requester.exchange(requests, signal);
  }

  /** Callers share one connection attempt, which goes on if one of them cancels. */
  open(signal: AbortSignal): Promise<Requester> {
    if (signal.aborted || this.closing.signal.aborted) return Promise.reject(cancelled());
    if (this.current?.usable) return Promise.resolve(this.current);
    const dialling = (this.dialling ??= this.dial().finally(() => (this.dialling = undefined)));
    return new Promise((resolve, reject) => {
      const cancel = () => reject(cancelled());
      signal.addEventListener('abort', cancel);
      dialling.then(resolve, reject).finally(() => signal.removeEventListener('abort', cancel));
    });
  }

  async close(): Promise<void> {
    clearTimeout(this.idle);
    this.closing.abort();
    await this.current?.close();
  }

  private async dial(): Promise<Requester> {
    const { signal } = this.closing;
    const address = this.endpoint.managementAddress ?? managementAddress;
    const connection = await AmqpConnection.open(this.endpoint, managementClientPrefix, signal).catch(
      (error: unknown) => explainPort(error, this.endpoint),
    );
    try {
      requireArtemis(connection);
      if (this.nodeId === undefined) await requireManagementAt(this.endpoint, address, signal);
      const requester = await Requester.open(connection, address, signal).catch((error: unknown) => {
        if (!isKind(error, 'not-permitted')) throw error;
        throw notPermitted(
          'for replies it needs "createAddress", "createNonDurableQueue" and "consume" on any address',
        );
      });
      const [reply] = await requester.exchange([attributeRequest(broker, 'NodeID')], signal).catch((error: unknown) => {
        if (!isKind(error, 'timeout', 'not-found')) throw error;
        const { kind, problem } = toQueuescopeError(error);
        const nextStep = kind === 'timeout' ? `${nameTheAddress} ${leftBehind(address)}` : nameTheAddress;
        throw new QueuescopeError(kind, problem, { nextStep, cause: error });
      });
      const nodeId = unwrap(await outcomeOf(broker, reply));
      // What was planned for one broker must not run on another.
      if (nodeId !== (this.nodeId ??= nodeId)) throw missingResource(broker);
      return (this.current = requester);
    } catch (error) {
      await connection.close();
      throw error;
    }
  }
}

const nameTheAddress =
  'If the broker has a <management-address> of its own, set "managementAddress" in the connection.';

const leftBehind = (address: string) =>
  `In that case the broker has created the empty address ${address}, which you can delete. A "brokerUrl" lets Queuescope ask first.`;

/** An acceptor for AMQP alone logs an error for a Core client, and never answers it. */
const amqpPorts = ['5671', '5672'];
const coreAnswerMs = 2000;

/**
 * An AMQP link to any other name creates that address, and only Core can ask first. It comes after the AMQP login,
 * since a refusal in Core does not say whether the password or the certificate was judged.
 */
async function requireManagementAt(endpoint: Endpoint, address: string, signal: AbortSignal): Promise<void> {
  if (!endpoint.brokerUrl && amqpPorts.includes(amqpUrlOf(endpoint)?.port ?? '')) return;
  const patience = endpoint.brokerUrl ? signal : AbortSignal.any([signal, AbortSignal.timeout(coreAnswerMs)]);
  const dialled = await settle(CoreConnection.open(endpoint, ownClientPrefix, patience));
  if (!dialled.ok && signal.aborted) throw dialled.error;
  if (!dialled.ok) return;
  const connection = dialled.value;
  if (await isManagementAddress(connection, address, signal).finally(() => connection.close())) return;
  throw new QueuescopeError(
    'not-management',
    `${connection.place} takes no management calls at ${address}.`,
    nameTheAddress,
  );
}

function explainPort(error: unknown, { amqpUrl }: Endpoint): never {
  if (error instanceof QueuescopeError && !amqpUrl && isKind(error, 'unreachable', 'timeout', 'unexpected-reply')) {
    const nextStep = 'Without "managementUrl", the port of "brokerUrl" must serve AMQP too. Add "managementUrl".';
    throw new QueuescopeError(error.kind, error.problem, { suggests: 'testConnection', nextStep, cause: error });
  }
  if (!(error instanceof QueuescopeError) || error.kind !== 'refused') throw error;
  const backup = 'A backup keeps this port closed until it takes over, and can be seen only through "managementUrl".';
  throw new QueuescopeError('refused', error.problem, {
    nextStep: `${error.nextStep ?? ''} ${backup}`.trim(),
    cause: error,
  });
}

/** Any other broker would take the management address for a queue, and create it. */
function requireArtemis({ rhea, place }: AmqpConnection): void {
  const product: unknown = rhea.properties?.product;
  if (typeof product === 'string' && /artemis/i.test(product)) return;
  throw new QueuescopeError(
    'not-management',
    `${place} speaks AMQP, but does not say that it is Artemis.`,
    'Add "managementUrl" to the connection, and check its "kind". Only Artemis works with "amqpUrl" alone.',
  );
}
