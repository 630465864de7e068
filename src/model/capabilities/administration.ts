import type { Address, Consumer, Divert, Queue, RoutingType } from '../topology';
import type { SettingValue } from '../stats';
import type { Unavailable } from './unavailable';

/** One setting, described so that a form can ask for it and a value can be checked. */
export interface SettingField {
  key: string;
  label: string;
  kind: 'text' | 'selector' | 'integer' | 'number' | 'boolean' | 'choice';
  choices?: readonly string[];
  least?: number;
  hint?: string;
  /** Why the broker would ignore a change to it once the object exists. */
  fixed?: string;
}

/** By key. `null` is a value that is not set. */
export type Settings = Record<string, SettingValue | null>;

export interface NewQueue {
  name: string;
  address: string | null;
  routingType: RoutingType | null;
  settings: Settings;
}

export interface QueueEditing {
  fields: readonly SettingField[];
  read(queue: Queue, signal: AbortSignal): Promise<Settings>;
  /** Whatever `changes` leaves out stays as it is. */
  update(queue: Queue, changes: Settings, signal: AbortSignal): Promise<void>;
}

export interface DivertEditing {
  create(divert: Divert, signal: AbortSignal): Promise<void>;
  /** Changes its forwarding address, filter and routing type. */
  update(divert: Divert, signal: AbortSignal): Promise<void>;
  delete(divert: Divert, signal: AbortSignal): Promise<void>;
}

export interface SettingsEditing {
  fields: readonly SettingField[];
  /** All that applies to a match, inherited or not. */
  read(match: string, signal: AbortSignal): Promise<Settings>;
  /** Why the broker would refuse or misread these together. */
  conflict(settings: Settings): string | null;
  /** Keeps all else that applies now. What equals the inherited value is left to be inherited. */
  update(match: string, changes: Settings, signal: AbortSignal): Promise<void>;
}

export interface Rewinding {
  /** It takes no time to start from. */
  wholeOnly?: boolean;
  /** What the confirmation must say on this broker, a sentence each. */
  caveats(queue: Queue, from: number | null): string[];
  /** Rejects, saying what to configure, where nothing is retained. It delivers nothing. */
  check(queue: Queue, signal: AbortSignal): Promise<void>;
  /** Brings back into this queue alone what was sent since `from`, or all that is retained. */
  rewind(queue: Queue, from: number | null, signal: AbortSignal): Promise<void>;
}

/** Refilling a queue from a log of what was published. Unlike a rewind, it first deletes all that is on the queue. */
export interface Replaying {
  /** Why this queue, version or login cannot, or `null`. It sends no request. */
  unavailableReason(queue: Queue | undefined): Unavailable | null;
  /** The name of the log that would be read. Rejects, saying what to configure, where none can be. */
  log(signal: AbortSignal): Promise<string>;
  /** Rejects unless the broker shows that it has begun. `null` is for all that the log holds. */
  start(queue: Queue, log: string, from: number | null, signal: AbortSignal): Promise<void>;
}

export type Change =
  | 'pause'
  | 'resume'
  | 'disable'
  | 'enable'
  | 'unpinGroup'
  | 'rewind'
  | `${'create' | 'edit'}Queue`
  | `${'create' | 'edit' | 'delete'}${'Address' | 'Divert'}`
  | `${'pause' | 'resume'}Address`
  | 'block'
  | 'unblock'
  | 'editAddressSettings'
  | `close${'Consumer' | 'Connection'}`;

/**
 * Changes to what holds messages, rather than to messages. What a kind of broker lacks is absent.
 * A call that resolves proves nothing, since brokers swallow failures: the caller reads the state back.
 */
export interface Administration {
  /** Why this version or role cannot, or `null`. Cheap enough to call while drawing a page. */
  unavailableReason?(change: Change, queue: Queue | undefined, signal: AbortSignal): Promise<Unavailable | null>;
  /** What a change to a queue does on this broker, a sentence each. They replace the usual ones in its confirmation. */
  effects?(change: Change, queue: Queue): string[] | undefined;
  /** A pause always outlives a restart, so there is no choice to offer. */
  pauseAlwaysLasts?: boolean;
  /** A pause never outlives a restart. */
  pauseNeverLasts?: boolean;
  /** A new queue is bound to no address, although the broker lists some. */
  queuesHaveNoAddress?: boolean;
  /** With `persist`, a pause outlives a restart. */
  setPaused?(queue: Queue, paused: boolean, persist: boolean, signal: AbortSignal): Promise<void>;
  setEnabled?(queue: Queue, enabled: boolean, signal: AbortSignal): Promise<void>;
  setAddressPaused?(address: Address, paused: boolean, persist: boolean, signal: AbortSignal): Promise<void>;
  setBlocked?(address: Address, blocked: boolean, signal: AbortSignal): Promise<void>;
  /** Why clients could not reach a queue or address of this name. It sends no request. */
  nameProblem?(name: string): string | null;
  /** A selector as this broker stores it in a filter. Throws where it is not valid. */
  filterOf?(selector: string): string;
  createQueue?(queue: NewQueue, signal: AbortSignal): Promise<void>;
  queues?: QueueEditing;
  addresses?: {
    create(name: string, routingTypes: readonly RoutingType[], signal: AbortSignal): Promise<void>;
    update?(name: string, routingTypes: readonly RoutingType[], signal: AbortSignal): Promise<void>;
    /** Never takes a queue with it. */
    delete(name: string, signal: AbortSignal): Promise<void>;
  };
  diverts?: DivertEditing;
  settings?: SettingsEditing;
  /** `null` for every group. */
  unpinGroup?(queue: Queue, group: string | null, signal: AbortSignal): Promise<void>;
  closeConsumer?(consumer: Consumer, signal: AbortSignal): Promise<void>;
  /** What else closing it does, given its protocol. */
  closingCaveat?(consumer: Consumer): string | null;
  connections?: {
    find(id: string, signal: AbortSignal): Promise<Pick<Consumer, 'id' | 'clientId' | 'user' | 'remoteAddress'> | null>;
    close(id: string, signal: AbortSignal): Promise<void>;
  };
  rewinding?: Rewinding;
}
