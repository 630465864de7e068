import type { BrokerSigns } from '../base/errors';

/** `exception` is the Java class, where the protocol gives it apart from the text. */
export function signsOf(text: string, exception = ''): BrokerSigns {
  const code = /\bAMQ\d{6}\b/.exec(text)?.[0];
  if (exception.endsWith('InvalidSelectorException')) return { code, fault: 'invalid-selector' };
  if (/simpleString|readerIndex|IndexOutOfBounds/i.test(text)) return { code, fault: 'malformed-message' };
  return text.includes('No attribute found for any MBean') ? { code, fault: 'objects-gone' } : { code };
}
