import type { SendOutcome, SendResult, SendTarget, TextSending } from '../../../../model/capabilities/sending';
import { cancelled, QueuescopeError, settle, unsupported } from '../../../../base/errors';
import { statusAfter } from '../../../afterWrite';
import { emptyMessage, requireWhole, type OutgoingMessage } from '../../../../model/message/message';
import { idText, valueText } from '../../../../model/message/valueText';
import { isBrokerKey } from '../../brokerKeys';
import { broker, queueResource, type Resource } from '../../management';
import { namingOf } from '../../naming';
import type { ArtemisNode } from '../../node';

const signature = 'sendMessage(java.util.Map,int,java.lang.String,boolean,java.lang.String,java.lang.String,boolean)';
const textType = 3;

export class ManagementSending implements TextSending {
  readonly warnings = [
    "Without a messaging port the broker sets the message's id, time and priority itself, and its content type and annotations are left out.",
  ];

  constructor(private readonly node: ArtemisNode) {}

  asSent(message: OutgoingMessage): OutgoingMessage {
    requireWhole(message);
    const properties = message.properties.filter(
      ({ name, value }) => value.type !== 'null' && (name === '_AMQ_DUPL_ID' || !isBrokerKey(name)),
    );
    const lacks = [
      message.body.kind !== 'text' && 'a body that is not text',
      message.delay && 'a delay',
      message.timeToLive && 'a time to live',
      message.replyTo && 'a reply-to',
      properties.some(({ value }) => value.type !== 'string') && 'a property that is not a string',
    ].find(Boolean);
    if (lacks) {
      throw unsupported(`Without a messaging port, a message with ${lacks} cannot be sent.`, {
        suggests: 'testConnection',
        nextStep: 'Add "brokerUrl" or "amqpUrl" to the connection.',
      });
    }
    const { address, body, groupId, subject, durable } = message;
    const correlationId = idText(message.correlationId);
    return {
      ...emptyMessage(),
      ...{ address, body, groupId, subject, durable, timestamp: Date.now() },
      correlationId: correlationId === null ? null : { type: 'string', value: correlationId },
      properties,
    };
  }

  /** One call at a time, so that a refused login is not repeated. */
  async send(target: SendTarget, messages: readonly OutgoingMessage[], signal: AbortSignal): Promise<SendResult> {
    const { management, endpoint } = this.node;
    const resource: Resource =
      'queue' in target ? queueResource(target.queue) : { type: 'address', name: target.address };
    await namingOf(this.node).requireOrdinary(
      'queue' in target ? (target.queue.address ?? '') : target.address,
      signal,
    );
    const login = endpoint.amqpLogin ?? endpoint.login;
    const outcomes: SendOutcome[] = [];
    let failure: QueuescopeError | null = null;
    for (const message of messages) {
      if (signal.aborted) failure ??= cancelled();
      if (failure) {
        outcomes.push({ status: 'unsent', reason: failure.problem });
        continue;
      }
      const text = message.body.kind === 'text' ? message.body.text : '';
      const args = [
        headersOf(message),
        textType,
        text,
        message.durable ?? false,
        login?.user ?? null,
        login?.password ?? null,
        true,
      ];
      const result = await settle(management.call(resource, signature, args, AbortSignal.timeout(endpoint.timeoutMs)));
      if (result.ok) outcomes.push({ status: 'accepted' });
      else {
        failure = result.error.code === 'AMQ229031' ? await this.loginRefused() : result.error;
        outcomes.push({ status: statusAfter(result.error), reason: failure.problem });
      }
    }
    return { outcomes, failure };
  }

  /**
   * This login comes through no acceptor, so it fails where only acceptors name the security domain. The broker
   * caches the failure, and would refuse that user's real clients until the entry expires.
   */
  private async loginRefused(): Promise<QueuescopeError> {
    const deadline = AbortSignal.timeout(this.node.endpoint.timeoutMs);
    const cleared = await settle(this.node.management.call(broker, 'clearAuthenticationCache()', [], deadline));
    const consequence = cleared.ok
      ? "Its cache of logins was cleared, so that this refusal does not lock out the user's other clients."
      : "It may refuse this user's other logins until its cache of logins expires, by default in 10 s.";
    return new QueuescopeError(
      'not-permitted',
      `The broker did not accept the login for a send through management. ${consequence}`,
      { suggests: 'testConnection', nextStep: 'Add "brokerUrl" or "amqpUrl" to the connection.' },
    );
  }
}

function headersOf({ properties, correlationId, subject, groupId }: OutgoingMessage): Record<string, string> {
  const headers = { JMSCorrelationID: idText(correlationId), JMSType: subject, _AMQ_GROUP_ID: groupId };
  return Object.fromEntries([
    ...properties.map(({ name, value }): [string, string] => [name, valueText(value)]),
    ...Object.entries(headers).filter((entry): entry is [string, string] => entry[1] !== null),
  ]);
}
