import * as z from 'zod';
import type { Zone } from '../../base/time';
import type { Route } from '../view/cells';
import { type ColumnLayout, widthLimits } from './columnLayout';
import type { PageView } from './view';

/** What a restored panel opens again. `state` is the part of the page's that it declares as `saved`. */
export interface SavedPage {
  version: number;
  route: Route;
  state?: object;
}

export interface PanelFrame {
  /** Changes when the panel moves to another page or tab, which starts its scroll, sorting and drafts anew. */
  key: string;
  saved: SavedPage;
  view: PageView;
  /** `null` during the page's first read. */
  readAt: number | null;
  canGoBack: boolean;
  zone: Zone;
  /** The columns that the user chose, by the table's id. */
  layouts: [table: string, ColumnLayout][];
}

export type HostMessage = { type: 'frame'; frame: PanelFrame } | { type: 'busy'; busy: boolean };

export const routeSchema = z.object({ page: z.string() }).catchall(z.string().optional());

export const columnLayoutSchema = z.array(
  z.object({
    key: z.string(),
    shown: z.boolean().optional(),
    width: z.number().min(widthLimits.least).max(widthLimits.most).optional(),
  }),
);

export const intentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['ready', 'refresh', 'back', 'cancel']) }),
  z.object({ type: z.literal('go'), route: routeSchema }),
  /** The focus has come to a row with this link. A detail that is open beside the page follows. */
  z.object({ type: z.literal('peek'), route: routeSchema }),
  z.object({ type: z.literal('layOut'), table: z.string(), layout: columnLayoutSchema }),
  z.object({
    type: z.literal('act'),
    action: z.string(),
    /** Names the button, should the page no longer have it. */
    label: z.string(),
    rows: z.array(z.string()),
    values: z.record(z.string(), z.union([z.string(), z.boolean(), z.array(z.string())])),
  }),
  /** Panels hold shortened text, so the host copies and exports from its own. */
  z.object({ type: z.literal('copyFact'), block: z.string(), index: z.int() }),
  z.object({ type: z.literal('copyCell'), table: z.string(), row: z.string(), column: z.int() }),
  z.object({ type: z.literal('exportTable'), table: z.string(), rows: z.array(z.string()) }),
]);

export type PanelIntent = z.infer<typeof intentSchema>;
