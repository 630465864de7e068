import type * as vscode from 'vscode';

/** What a window can tell without the product. */
export interface IdleWindow {
  /** The same as in the engine's `Host`. */
  storage: string;
  state: { get(key: string): unknown };
  /** False where no connection of this window can have that id. */
  mayHave(connectionId: string): boolean;
}

/** When a feature must work with no click. Every window loads this, so it imports next to nothing. */
export interface Trigger {
  /** Asked when a document opens, and each time that it changes. */
  document?(document: vscode.TextDocument): boolean;
  /** Asked at the start, when the window gets focus, when its connections may have changed, and when a job is scheduled. */
  background?(window: IdleWindow): boolean | Promise<boolean>;
}
