import * as z from 'zod';
import { routeSchema, type SavedPage } from '../../model/panel/messages';
import type { Route } from '../../model/view/cells';
import type { Page } from './page';

const version = 2;

/** Version 1 was the route alone. */
const savedSchema = z.union([
  z.object({ version: z.literal(version), route: routeSchema, state: z.unknown().optional() }),
  routeSchema.transform((route) => ({ route, state: undefined })),
]);

const savedPart = (page: Page, state: unknown) => page.saved?.safeParse(state).data;

/** What the editor keeps of a panel across a reload. */
export function toSaved(page: Page, route: Route, state: object): SavedPage {
  return { version, route, state: savedPart(page, state) };
}

/** `undefined` where it is damaged, or names a page that this version lacks. */
export function fromSaved(stored: unknown, pages: ReadonlyMap<string, Page>) {
  const saved = savedSchema.safeParse(stored).data;
  const page = saved && pages.get(saved.route.page);
  return page && { page, route: saved.route, seed: savedPart(page, saved.state) };
}
