export type ErrorKind =
  | 'refused'
  | 'timeout'
  | 'name-not-found'
  | 'unreachable'
  | 'certificate-trust'
  | 'certificate-host'
  | 'certificate-expired'
  | 'certificate-client'
  /** A login is missing, or was judged and refused. Nothing else drops a saved password. */
  | 'login'
  /** The server takes no way of logging in that we have. */
  | 'login-method'
  /** The server does not admit this machine. */
  | 'allow-list'
  | 'rate-limit'
  | 'origin'
  | 'not-management'
  /** The broker's own permissions said no. */
  | 'not-permitted'
  /** Our environment policy or access rules said no. */
  | 'policy'
  | 'not-found'
  | 'invalid-input'
  /** This broker, version or connection cannot do it. */
  | 'unsupported'
  /** It could be done, but not without risk of changing or misreporting something. */
  | 'unsafe'
  | 'unexpected-reply'
  | 'broker'
  | 'limit'
  | 'storage'
  | 'cancelled'
  | 'internal';

/** The request was stopped before the broker saw it, so it did nothing. */
export const turnedAway = ['login', 'login-method', 'allow-list', 'rate-limit', 'origin'] as const;

/** What would help, for the program that shows the error to offer in its own way: as a button, or as a command to type. */
export type Suggestion = 'signIn' | 'addConnection' | 'testConnection' | 'checkConnectionFile' | 'listJobs';

/** What a transport has read from a broker's own text, so that nothing above it has to. */
export interface BrokerSigns {
  /** The broker's error code, such as `AMQ229017`. Unlike the text, it quotes nothing, and may be stored. */
  code?: string;
  fault?: 'malformed-message' | 'invalid-selector' | 'objects-gone';
}

/** The one error that reaches users. Its message is the problem followed by the next step. */
export class QueuescopeError extends Error {
  override readonly name = 'QueuescopeError';
  /** It names no view or menu, since a command line shows it too. */
  readonly nextStep: string | undefined;
  readonly suggests: Suggestion | undefined;
  readonly code: BrokerSigns['code'];
  readonly fault: BrokerSigns['fault'];
  /** The names to choose from, where an address leads to several brokers. */
  readonly brokers: string[] | undefined;
  /** Those that would be sent a secret, where the user has yet to allow that. */
  readonly hosts: string[] | undefined;

  constructor(
    readonly kind: ErrorKind,
    readonly problem: string,
    nextStepOrOptions:
      | string
      | ({
          nextStep?: string;
          suggests?: Suggestion;
          cause?: unknown;
          brokers?: string[];
          hosts?: string[];
        } & BrokerSigns) = {},
  ) {
    const options = typeof nextStepOrOptions === 'string' ? { nextStep: nextStepOrOptions } : nextStepOrOptions;
    super(options.nextStep ? `${problem} ${options.nextStep}` : problem, { cause: options.cause });
    this.nextStep = options.nextStep;
    this.code = options.code;
    this.fault = options.fault;
    this.brokers = options.brokers;
    this.hosts = options.hosts;
    this.suggests = options.suggests ?? (kind === 'login' ? 'signIn' : undefined);
  }
}

export function cancelled(): QueuescopeError {
  return new QueuescopeError('cancelled', 'Cancelled.');
}

export function toQueuescopeError(error: unknown): QueuescopeError {
  if (error instanceof QueuescopeError) return error;
  if (error instanceof Error && error.name === 'AbortError') return cancelled();
  return new QueuescopeError('internal', error instanceof Error ? error.message : String(error), { cause: error });
}

export function isKind(error: unknown, ...kinds: ErrorKind[]): boolean {
  return kinds.includes(toQueuescopeError(error).kind);
}

/** The result of one part of a larger request, which may fail while the others succeed. */
export type Outcome<T> = { ok: true; value: T } | { ok: false; error: QueuescopeError };

export async function settle<T>(work: Promise<T>): Promise<Outcome<T>> {
  try {
    return { ok: true, value: await work };
  } catch (error) {
    return { ok: false, error: toQueuescopeError(error) };
  }
}

export function unwrap<T>(outcome: Outcome<T>): T {
  if (!outcome.ok) throw outcome.error;
  return outcome.value;
}

const ofKind = (kind: ErrorKind) => (problem: string, options?: ConstructorParameters<typeof QueuescopeError>[2]) =>
  new QueuescopeError(kind, problem, options);

export const invalid = ofKind('invalid-input');
export const notFound = ofKind('not-found');
export const notPermitted = ofKind('not-permitted');
export const overLimit = ofKind('limit');
export const unexpectedReply = ofKind('unexpected-reply');
export const unsafe = ofKind('unsafe');
export const unsupported = ofKind('unsupported');

/** For `catch`: an error of one of these kinds gives `fallback`, and any other is thrown on. */
export function recover<const T>(fallback: T, ...kinds: ErrorKind[]): (error: unknown) => T {
  return (error) => {
    if (isKind(error, ...kinds)) return fallback;
    throw error;
  };
}

/** For `catch`: waits for `cleanUp`, and throws the error on. */
export function rethrowAfter(cleanUp: (error: unknown) => unknown): (error: unknown) => Promise<never> {
  return async (error) => {
    await cleanUp(error);
    throw error;
  };
}

/** `undefined` where `read` throws, for input whose fault is of no interest. */
export function tryTo<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
