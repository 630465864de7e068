/** The shop's dead letters. Each frame of com.example is a line of the sample workspace. */
import type { Message } from 'rhea';
import * as make from './shopMessages';

const container = `\tat org.springframework.jms.listener.adapter.MessagingMessageListenerAdapter.onMessage(MessagingMessageListenerAdapter.java:84)
\tat org.springframework.jms.listener.AbstractMessageListenerContainer.invokeListener(AbstractMessageListenerContainer.java:747)
\tat java.base/java.lang.Thread.run(Thread.java:840)
`;

const timeout = (
  n: number,
): string => `com.example.shop.payments.GatewayException: Could not authorise ${make.orderId(n)}
\tat com.example.shop.payments.Gateway.authorise(Gateway.java:88)
\tat com.example.shop.payments.PaymentListener.onMessage(PaymentListener.java:41)
\tat java.base/java.lang.Thread.run(Thread.java:840)
Caused by: java.net.SocketTimeoutException: Read timed out
\tat java.base/sun.nio.ch.NioSocketImpl.timedRead(NioSocketImpl.java:288)
\tat com.example.shop.payments.Gateway.post(Gateway.java:132)
\t... 3 more
`;

const rounding = `java.lang.ArithmeticException: Rounding necessary
\tat java.base/java.math.BigDecimal.longValueExact(BigDecimal.java:3651)
\tat com.example.shop.payments.Gateway.minorUnits(Gateway.java:95)
\tat com.example.shop.payments.Gateway.authorise(Gateway.java:74)
\tat com.example.shop.payments.PaymentListener.onMessage(PaymentListener.java:41)
${container}`;

const unreadable = (amount: string): string =>
  `com.fasterxml.jackson.databind.exc.InvalidFormatException: Cannot deserialize value of type \`java.math.BigDecimal\` from String "${amount}": not a valid representation
\tat com.fasterxml.jackson.databind.ObjectMapper.readValue(ObjectMapper.java:3828)
\tat com.example.shop.payments.PaymentListener.onMessage(PaymentListener.java:38)
${container}`;

/** A message as a listener leaves it after giving up. */
const withTrace = (sent: Message, stackTrace: string): Message => ({
  ...sent,
  application_properties: { ...sent.application_properties, stackTrace },
});

export const timedOutPayment = (n: number): Message => withTrace(make.payment(n), timeout(n));

/** Its amount has a fraction of a cent. */
export const unroundedPayment = (n: number): Message => withTrace(make.payment(n, (n * 130 + 5) / 1000), rounding);

export function unreadablePayment(n: number): Message {
  const amount = `${n % 90},50`;
  return withTrace(make.payment(n, amount), unreadable(amount));
}

/** Nothing records why it failed, but no other refund is in francs. */
export const swissRefund = (n: number): Message => make.refund(n, 'CHF');

export const errorReport = (n: number): Message => make.failure(n, timeout(n));
