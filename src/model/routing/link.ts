/** The screen that shows something. */
export type ScreenLink =
  | { screen: 'overview' }
  | { screen: 'address'; address: string }
  | {
      screen: 'queue';
      queue: string;
      scope?: string;
      tab: 'overview' | 'messages' | 'scheduled' | 'in-flight' | 'groups';
      /** Only the messages that came from this queue or address, as dead letters or expired. */
      from?: { name: string; isAddress?: boolean };
    }
  | { screen: 'consumers'; queue: string; scope?: string }
  | { screen: 'diverts'; address: string };
