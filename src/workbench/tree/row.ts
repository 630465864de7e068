import type { Address, Queue } from '../../model/topology';
import type { Badge, Route } from '../../model/view/cells';
import { type Scope, publicScope } from '../../engine/reads/scope';
import type { Snapshot } from '../../engine/reads/snapshots';

export type RowKind = 'broker' | 'node' | 'group' | 'address' | 'queue' | 'divert' | 'consumer' | 'notice';

/** What a row stands for, so that other features can mark it and choose its menu. */
export interface RowSubject {
  kind: RowKind;
  scope: Scope;
  /** Missing until the broker has been read. */
  snapshot?: Snapshot;
  queue?: Queue;
  address?: Address;
}

export interface RowLook {
  label: string;
  /** The start of the label that the folders above it already show. */
  prefix?: string;
  /** A codicon's name. */
  icon: string;
  /** Its counts, in a few words. */
  summary?: string;
  /** Most pressing first. The first that has a tone lends the row its icon and colour. */
  marks?: Badge[];
  /** What matters less than its marks, and so is the first to be cut off. */
  aside?: string | false;
  /** Lines for its tooltip. */
  details?: string[];
  /** Words for the `when` clauses of menus, beside its kind. */
  context?: string[];
  /** Where a click leads: a page, or the name of a command that gets the row. */
  opens?: Route | string;
  expanded?: boolean;
}

/** One line of the tree. It is what a command gets when it is run from that line's menu. */
export class Row {
  constructor(
    /** The same after every refresh, which is what keeps expansion and selection. */
    readonly id: string,
    readonly subject: RowSubject,
    /** Worked out only for the rows that the editor asks to draw. */
    readonly look: () => RowLook,
    readonly children?: (parent: Row) => Row[],
    private readonly names: Record<string, string> = {},
  ) {}

  /** The same row inside the folder for `prefix`. */
  within(prefix: string): Row {
    return new Row(this.id, this.subject, () => ({ ...this.look(), prefix }), this.children, this.names);
  }

  get connectionId(): string {
    return this.subject.scope.connection;
  }

  get args(): Record<string, string | undefined> {
    const { connection, ...within } = publicScope(this.subject.scope);
    return { connectionId: connection, ...within, ...this.names };
  }
}
