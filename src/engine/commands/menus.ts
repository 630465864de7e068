/** Where the editor offers a command. Plain data, from which package.json's menus are made. */

export interface MenuEntry {
  menu:
    'view/item/context' | 'view/title' | 'editor/title' | 'editor/context' | 'explorer/context' | 'queuescope.messages';
  /** As VS Code has it: "1_look@2" is the second place in the group "1_look". */
  group: string;
  when: string;
}

/** What every kind of command declares. */
export interface CommandLook {
  title: string;
  /** One short sentence, for the reference and for help. */
  description: string;
  /** The name of a codicon. */
  icon?: string;
  /** When the palette lists it, if not always. `false` leaves it to its menus. */
  palette?: string | false;
  /** Only programs and our own screens run it, so no menu, palette or list of shortcuts has it. */
  unlisted?: boolean;
  menus?: MenuEntry[];
  keybinding?: { key: string; mac: string; when: string };
}

/** The row's context value holds one of these words. */
export const rowIs = (...words: string[]) => `viewItem =~ /(^| )(${words.join('|')})( |$)/`;
export const rowIsNot = (word: string) => `!(${rowIs(word)})`;
export const hasConnections = 'queuescope.connections == some';

export function inView(view: string, menu: MenuEntry['menu']) {
  return (group: string, ...conditions: string[]): MenuEntry => ({
    menu,
    group,
    when: [`view == queuescope.${view}`, ...conditions].join(' && '),
  });
}

export const onTreeRow = inView('brokers', 'view/item/context');
export const inTreeTitle = inView('brokers', 'view/title');
export const onJobRow = inView('jobs', 'view/item/context');
export const inJobsTitle = inView('jobs', 'view/title');
export const inEditorTitle = (group: string, when: string): MenuEntry => ({ menu: 'editor/title', group, when });
