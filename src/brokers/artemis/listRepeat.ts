import { QueuescopeError } from '../../base/errors';

export const listAttempts = 4;

const brokerList = /^list(Queues|Addresses|Consumers|Producers|Connections|AllConsumersAsJSON)\(/;

/**
 * The broker fails a whole list with a null pointer when a queue or consumer goes while it is being written
 * (2.44, 2.57). Such a list changes nothing, so it is asked for again. Any other call is made once.
 */
export async function repeatingLists(signature: string, call: () => Promise<unknown>): Promise<unknown> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      // Deliberate broker errors have a code.
      const stumbled = error instanceof QueuescopeError && error.kind === 'broker' && !error.code;
      if (!stumbled || !brokerList.test(signature)) throw error;
      if (attempt < listAttempts) continue;
      throw new QueuescopeError('broker', error.problem, {
        nextStep: 'It does that when queues or consumers go while it lists them. Try again.',
        cause: error,
      });
    }
  }
}
