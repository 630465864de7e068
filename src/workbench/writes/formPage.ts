import { isKind, toQueuescopeError } from '../../base/errors';
import type { Route } from '../../model/view/cells';
import type { FormField } from '../../model/view/form';
import type { Block } from '../../model/panel/view';
import type { Action } from '../../engine/writes/action';
import { known } from '../../engine/reads/snapshots';
import type { Arguments } from '../commands/invocation';
import { listed } from '../commands/pickers';
import type { ActionInput, Page, PageContext } from '../panels/page';
import { setting } from '../settings';
import { titleOf } from './catalog';
import type { Writing } from './writing';
import { argumentsFrom, controlOf, foldOf } from './fieldValues';
import { argumentsIn, formBasics, settleForm, welcomeOpener, type FormState } from './openForm';

/** Runs what a form's button does. A mistake shows on the form, which keeps all that was typed. */
export async function submit(state: FormState, work: () => Promise<Block | undefined>): Promise<void> {
  if (state.busy) return;
  state.busy = true;
  try {
    state.outcome = await work();
  } catch (error) {
    const text = toQueuescopeError(error).message;
    state.outcome = isKind(error, 'cancelled') ? undefined : { type: 'banner', tone: 'error', text };
  } finally {
    state.busy = false;
  }
}

/** The page that shows what the form made or changed. */
function resultOf({ buttonAt }: Action, { queue, scope, address, divert }: Arguments): Route {
  const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
  if (queue !== undefined) return { page: 'queue', queue: text(queue), scope: text(scope), tab: 'overview' };
  if (divert !== undefined || address === undefined) return { page: 'broker', tab: 'diverts' };
  return { page: 'address', address: text(address), tab: buttonAt?.settings ? 'settings' : undefined };
}

async function namesFor(page: PageContext<FormState>, { kind, required }: FormField): Promise<string[]> {
  if (!required || (kind !== 'queue' && kind !== 'address')) return [];
  const { queues, addresses } = await page.snapshot();
  const all: { name: string; internal: boolean }[] = kind === 'queue' ? queues : known(addresses);
  return listed(all).map(({ name }) => name);
}

/** The form of any action that declares its fields. */
export function formPage(writing: Writing, actionOf: (name: string) => Action): Page<FormState & { saved?: number }> {
  const heading = (route: Route) => {
    const action = actionOf(route.action ?? '');
    const title = titleOf(action);
    if (action.on[0] === 'broker') return { kind: 'New', title };
    const subject = route.queue ?? route.divert ?? route.address;
    return { kind: 'Edit', title: subject === undefined ? title : `${title}: ${subject}` };
  };
  return {
    ...formBasics,
    id: 'form',
    heading,

    async render(page) {
      const { state, route, scope } = page;
      welcomeOpener(state);
      const action = actionOf(route.action ?? '');
      const given = argumentsIn(route, state);
      const fields = await page.keep('fields', state.saved, () =>
        page.engine.writes.pipeline.form(action.name, scope, given, page.caller),
      );
      const controls = await Promise.all(
        fields.map(async (field) => controlOf(field, await namesFor(page, field), foldOf(field, fields))),
      );
      const save = ({ values }: ActionInput) =>
        submit(state, async () => {
          const typed = Object.entries({ ...given, ...argumentsFrom(fields, values, setting('timeZone')) });
          // A name that came with the command and was emptied is left out, since only a setting can be cleared.
          const args = Object.fromEntries(typed.filter(([key, value]) => value !== null || !(key in given)));
          const report = await writing.run(action, args);
          if (report) settleForm(state, report);
          if (report?.status !== 'completed' || report.dryRun) return undefined;
          state.saved = (state.saved ?? 0) + 1;
          await page.engine.reads.snapshots.read(scope, page.caller).catch(() => undefined);
          page.go(resultOf(action, args));
          return undefined;
        });
      const creates = action.on[0] === 'broker';
      const button = page.action({ label: `${action.words.label}…`, look: 'primary' }, save);
      const note = creates
        ? 'Nothing is created until you confirm it.'
        : 'Only what you change is changed. The confirmation lists each old and new value.';
      return {
        ...heading(route),
        banners: state.outcome ? [state.outcome] : [],
        blocks: [
          { type: 'note', text: note },
          {
            type: 'form',
            id: titleOf(action),
            revision: state.saved,
            focus: true,
            fields: controls,
            actions: [button],
          },
        ],
      };
    },
  };
}
