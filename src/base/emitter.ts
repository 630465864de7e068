export interface Subscription {
  dispose(): void;
}

/** A typed event that needs neither Node nor the editor. */
export class Emitter<T = void> {
  private readonly listeners = new Set<(value: T) => void>();

  readonly event = (listener: (value: T) => void): Subscription => {
    this.listeners.add(listener);
    return { dispose: () => this.listeners.delete(listener) };
  };

  fire(value: T): void {
    for (const listener of [...this.listeners]) listener(value);
  }
}

export type Event<T = void> = Emitter<T>['event'];
