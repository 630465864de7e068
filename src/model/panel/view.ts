import type { Badge, Cell, Column, Fact, Route, Tone } from '../view/cells';

/** What a panel draws. It is all plain data: the host decides, and the panel only shows. */

export interface Button {
  id: string;
  label: string;
  /** A codicon's name. */
  icon?: string;
  /** `icon` shows the icon alone, and `menu` puts the action under More. */
  look?: 'primary' | 'icon' | 'menu';
  /** It tells of something, so it is the last to give way where room is short. */
  urgent?: boolean;
  /** Destructive actions come last in a menu. */
  destructive?: boolean;
  /** Why it cannot be used now. */
  disabled?: string;
  hint?: string;
  /** For a switch: whether it is on. */
  checked?: boolean;
  /** For an action on a table's rows: the keys of those that offer it, where not all do. */
  only?: string[];
}

export interface TableRow {
  key: string;
  cells: Cell[];
  /** Where a click on the row leads. */
  link?: Route;
  /** The key of its group, in a table that has groups. */
  group?: string;
  /** What it stands for is no longer there, so it is dimmed, and can be neither ticked nor acted on. */
  gone?: boolean;
}

/** Rows under a heading that folds. Its actions on rows take the place of the table's. */
export interface RowGroup extends Pick<TableBlock, 'rowActions' | 'selectionActions'> {
  key: string;
  label: string;
  link?: Route;
  /** Quiet text after the label, such as a count. */
  note?: string;
  /** Icons at the end of the heading. */
  actions?: Button[];
}

export interface Pager {
  label: string;
  /** First, previous, next and last, or whichever of them apply. */
  actions: Button[];
  /** Each is one page size, and the current one is checked. */
  sizes: Button[];
}

export interface TableBlock {
  type: 'table';
  /** Unique on its page. It names the table to screen readers, its CSV file, and the columns that the user chose. */
  id: string;
  title?: string;
  /** At the end of its page it takes the room that is left, as a table with no title does. */
  fills?: boolean;
  columns: Column[];
  rows: TableRow[];
  groups?: RowGroup[];
  /** Why there are no rows. */
  empty: string;
  /** The rows are in the broker's order, or one page of many, so no column sorts and no box filters. */
  fixed?: boolean;
  /** Run with the key of the row that was clicked, in place of a link. */
  open?: Button;
  /** Run with the key of one row. Those that look like an icon also show on the row. */
  rowActions?: Button[];
  /** Run with the keys of the ticked rows. */
  selectionActions?: Button[];
  actions?: Button[];
  pager?: Pager;
}

export type FieldValue = string | boolean | string[];

export interface PanelField {
  id: string;
  label: string;
  /** `selector` marks mistakes, and completes from `options`. `checks` picks any of its options. */
  kind: 'text' | 'selector' | 'lines' | 'select' | 'check' | 'checks';
  value: FieldValue;
  placeholder?: string;
  hint?: string;
  options?: { value: string; label: string; disabled?: string }[];
  /** Takes a line of its own, or on an inline form the spare room. */
  wide?: boolean;
  /** A text field that shows its value, and cannot be changed. */
  disabled?: boolean;
  /** The heading of the folded section that holds it. */
  folded?: string;
}

export interface FormBlock {
  type: 'form';
  id: string;
  /** Fields and buttons share one line, and labels are for screen readers alone. */
  inline?: boolean;
  /** Its first field takes the focus when it appears, and at each new revision. */
  focus?: boolean;
  /** Choosing from one of its lists runs its first action, as suits a filter. */
  eager?: boolean;
  /** A change of it discards what was typed and not sent, as Clear must. */
  revision?: number;
  fields: PanelField[];
  /** Run with the form's values. Enter runs the first. */
  actions: Button[];
}

export interface FactsBlock {
  type: 'facts';
  /** Unique on its page. */
  title: string;
  facts: Fact[];
  empty?: string;
  actions?: Button[];
  /** Buttons beside each value. Each runs with the fact's label as its row. */
  rowActions?: Button[];
}

export interface Gauge {
  label: string;
  /** From 0 to 1, or `null` where either end is unknown. */
  fraction: number | null;
  text: string;
  note?: string;
  tone?: Tone;
}

export interface ListItem {
  icon: string;
  tone?: Tone;
  /** Says in a word what the icon and its colour mean. */
  kind: string;
  /** In bold, above the text. */
  title?: string;
  text: string;
  /** The one thing to take from it, in bold under the text. */
  point?: string;
  /** What the text rests on. */
  evidence?: Fact[];
  detail?: string;
  actions?: Button[];
}

/** One of several things that share a whole, such as a cause of dead letters. */
export interface RankedItem {
  key: string;
  count: number;
  /** "62%". */
  share: string;
  title: string;
  isCode?: boolean;
  /** Where its title leads. */
  link?: Route;
  badges?: Badge[];
  text: string;
  /** A place in the code. A button is drawn as a link. */
  place?: Button | string;
  facts: Fact[];
  timeline?: { bars: number[]; label: string };
  actions?: Button[];
}

/** How something ended or stands, at the head of its page. */
export interface OutcomeBlock {
  type: 'outcome';
  tone: Tone;
  icon: string;
  title: string;
  lines: string[];
  /** The parts of a whole, drawn as one bar. Those with a `label` also get a line. */
  shares?: { count: number; tone?: Tone; label?: string; why?: string }[];
  actions?: Button[];
}

/** A small chart over time, under the one figure that matters. */
export interface LinesBlock {
  type: 'lines';
  title: string;
  note: string;
  tone?: Tone;
  format: 'count' | 'rate';
  times: number[];
  series: { label: string; values: (number | null)[] }[];
}

export interface Branch {
  icon: string;
  kind: string;
  label: string;
  link?: Route;
  /** A filter or selector. */
  code?: string;
  countsText?: string;
  badges?: Badge[];
  verdict?: Badge & { why: string };
  children: Branch[];
}

export type Block =
  | TableBlock
  | FormBlock
  | FactsBlock
  | OutcomeBlock
  | LinesBlock
  | { type: 'banner'; tone: Tone; title?: string; text: string; actions?: Button[] }
  /** One line that expands. Its `id` is unique on its page. */
  | {
      type: 'details';
      id: string;
      tone: Tone;
      text: string;
      lines: { label?: string; text: string }[];
      actions?: Button[];
    }
  | { type: 'note'; text: string }
  /** Fills the place of content that is absent or could not be read. */
  | { type: 'state'; icon: string; tone?: Tone; title: string; text?: string; actions?: Button[] }
  | { type: 'toolbar'; text?: string; actions: Button[] }
  /** With `sum`, the first value is drawn as the sum of the next that many. */
  | { type: 'stats'; stats: Fact[]; sum?: number }
  | { type: 'gauges'; title?: string; gauges: Gauge[] }
  | {
      type: 'code';
      title: string;
      /** What the text is of, on a line of its own with the note. A button is drawn as a link. */
      subject?: Button | string;
      note?: string;
      text: string;
      /** The text is from `hexDump`, and the panel fits its lines to the width. */
      hex?: boolean;
      links?: CodeLink[];
      actions?: Button[];
    }
  | { type: 'list'; title?: string; items: ListItem[] }
  | { type: 'ranking'; items: RankedItem[] }
  | { type: 'chart'; title: string; bars: { label: string; value: number | null }[] }
  | { type: 'branches'; root: Branch }
  /** Side by side where there is room. */
  | { type: 'columns'; blocks: Block[] };

/** A part of a code block's text that runs an action. */
export interface CodeLink {
  start: number;
  end: number;
  action: Button;
}

export interface Tab {
  label: string;
  count?: number | null;
  link: Route;
  current: boolean;
}

export interface PageView {
  /** What sort of thing this is: "Queue". */
  kind: string;
  title: string;
  /** The places above this one, below the connection. */
  crumbs?: { label: string; link: Route }[];
  badges?: Badge[];
  actions?: Button[];
  /** Shown above the tabs. */
  banners?: Block[];
  tabs?: Tab[];
  blocks: Block[];
  /** When the oldest data shown was read, if that was before this render. */
  readAt?: number;
}
