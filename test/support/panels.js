/**
 * The real panels and pages of a product from product.js, with no editor: what a panel would draw is read as data.
 *
 *   const screens = await panelsFor(product);
 *   const page = screens.open({ page: 'queue', queue });
 *   await page.shows(({ banners }) => assert.deepEqual(banners, []));
 *   page.press('Apply', { values: { selector: 'n = 1' } });
 */
import assert from 'node:assert/strict';
import { register } from 'node:module';
import { Emitter } from '../../src/base/emitter.ts';
import { executed, notices, opened, webviewPanel } from './editorStandIn.js';
import { eventually } from './eventually.js';

const standIn = JSON.stringify(new URL('editorStandIn.js', import.meta.url).href);
const hook = `export const resolve = (name, context, next) => next(name === 'vscode' ? ${standIn} : name, context);`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);

/** Every button anywhere in a part of a view. */
export function buttonsIn(part) {
  if (typeof part !== 'object' || part === null) return [];
  const isButton = typeof part.id === 'string' && typeof part.label === 'string' && !('kind' in part);
  return isButton ? [part] : Object.values(part).flatMap(buttonsIn);
}

function driven(panel) {
  return Object.assign(panel, {
    shows: (check) => eventually(() => (assert.ok(panel.frame && !panel.busy), check(panel.frame.view))),
    /** With `view`, the click comes from that older drawing. */
    press(label, { rows = [], values = {}, view = panel.frame.view } = {}) {
      const { id } = buttonsIn(view).find((button) => button.label === label);
      panel.send({ type: 'act', action: id, label, rows, values });
    },
  });
}

export async function panelsFor(product) {
  const load = (path) => import(`../../src/${path}.ts`);
  const { Panels } = await load('workbench/panels/panels');
  const stubs = {};
  const panels = new Panels('extension', product.engine, stubs);
  const ended = new Emitter();
  const writing = { fates: new Map(), onDidEnd: ended.event };
  const { OpenBody } = await load('features/bodies/ui/openBody');
  const tabs = { bodyOf: (scope, shown) => new OpenBody(product.engine, scope, shown) };
  panels.addPages(
    (await load('features/search/ui/page')).searchPage(writing),
    (await load('features/browse/ui/pages/queue')).queuePage,
    (await load('features/browse/ui/pages/broker')).brokerPage,
    (await load('features/browse/ui/pages/message')).messagePage(tabs),
    (await load('features/diagnosis/ui/diagnosisPage')).diagnosisPage,
    (await load('features/triage/ui/failurePage')).failurePage,
    (await load('features/follow/ui/followPage')).followPage,
  );
  panels.addActions((await load('features/follow/ui/offers')).offerFollow);
  panels.addActions((await load('features/triage/ui/failuresTab')).offerFailures);
  panels.addActions((await load('workbench/writes/offers')).offerWrites(writing));
  return {
    notices,
    executed,
    /** Tells the pages of a job's report, as a write that was started from a screen does. */
    jobEnded: (report) => ended.fire(report),
    open(route, seed) {
      panels.open({ ...product.scope, ...route }, { seed });
      return driven(opened.at(-1));
    },
    /** As the editor does after a reload, with a frame's `saved`. */
    restore(saved) {
      const panel = webviewPanel();
      stubs.restorePanel(panel, saved);
      return driven(panel);
    },
    dispose() {
      for (const panel of opened.splice(0)) panel.dispose();
      notices.length = executed.length = 0;
      panels.dispose();
    },
  };
}
