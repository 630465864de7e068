import type { Endpoint } from '../../model/connection/endpoint';
import type { Variables } from '../../model/connection/variables';
import type { Log, StateStore } from '../host';

export interface SecretStore {
  get(key: string): PromiseLike<string | undefined>;
  store(key: string, value: string): PromiseLike<void>;
  delete(key: string): PromiseLike<void>;
}

export interface LoginPrompts {
  /** Rejects with `cancelled` when it is dismissed. */
  ask(question: { title: string; prompt: string; value?: string; password?: boolean }): Promise<string>;
  allow(question: string, detail: string): Promise<boolean>;
}

/** What connections need of the editor. */
export interface ConnectionHost {
  secrets: SecretStore;
  /** Must be out of a workspace's reach, since it holds what the user has allowed. */
  state: StateStore;
  prompts: LoginPrompts;
  variables: Variables;
  /** Read at each dial. */
  network(): Pick<Endpoint, 'timeoutMs' | 'proxy' | 'dialledFrom'>;
  log: Log;
}
