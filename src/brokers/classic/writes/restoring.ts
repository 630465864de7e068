import type { PreparedStep } from '../../../core/capabilities/messageWrites';
import type { SendResult } from '../../../core/capabilities/sending';
import { settle } from '../../../core/errors';
import { done, failed, type ItemResult, skipped, unknown } from '../../../core/jobs/report';
import type { Queue } from '../../../core/topology';
import type { ClassicSending } from './sending';

const stepMessages = 200;

/** Without AMQP only text can go back, and the rest stays in the safety copy for a connection that has it. */
export function restoreStep(sending: ClassicSending, queue: Queue, messages: readonly Uint8Array[]): PreparedStep {
  const raws = messages.slice(0, stepMessages).map((raw) => sending.forResend(raw, { keepOrigin: true }));
  const exact = sending.exactUnavailable() === null;
  const sendable = exact ? raws : raws.filter((raw) => sending.decode(raw).body.kind === 'text');
  const target = { queue };

  async function send(signal: AbortSignal): Promise<SendResult> {
    if (!exact) {
      const texts = sendable.map((raw) => sending.decode(raw));
      return sending.text.send(
        target,
        texts.map((each) => ({ ...sending.text.asSent(each), annotations: each.annotations })),
        signal,
      );
    }
    const outlet = await sending.open(target, signal);
    return outlet.send(sendable, signal).finally(() => outlet.close());
  }

  return {
    count: raws.length,
    async send(signal) {
      const [before = 0] = await sending.added([queue], signal);
      const { outcomes } = await send(signal);
      const after = await settle(sending.added([queue], signal));
      const accepted = outcomes.filter(({ status }) => status === 'accepted').length;
      const arrived = after.ok && (after.value[0] ?? 0) - before >= accepted;
      return raws.map((raw): ItemResult => {
        const outcome = outcomes[sendable.indexOf(raw)];
        if (!outcome) return skipped('its body is not text, which takes a connection with "amqpUrl"');
        if (outcome.status !== 'accepted') return (outcome.status === 'unknown' ? unknown : failed)(outcome.reason);
        return arrived
          ? done
          : unknown(`the broker accepted it, but ${queue.name} did not grow by as many as were sent`);
      });
    },
  };
}
