import type { JobReport } from '../../model/job';
import type { Route } from '../../model/view/cells';
import type { Block } from '../../model/panel/view';
import type { Arguments, Invocation } from '../commands/invocation';
import type { Page } from '../panels/page';
import type { Panels } from '../panels/panels';

export interface FormState {
  /** What the command was given beyond the names in the route, such as a reason. */
  given: Arguments;
  /** The commands that opened the form, which resolve with its first job, or with nothing once it closes. */
  waiting: ((report: JobReport | undefined) => void)[];
  opener?: FormState['waiting'][number];
  /** What came of the last press of a button. */
  outcome?: Block;
  busy?: boolean;
}

const routeNames = ['queue', 'scope', 'address', 'divert'];

export function argumentsIn(route: Route, state: FormState): Arguments {
  const names = Object.entries(route).filter(([key, name]) => routeNames.includes(key) && name !== undefined);
  return { ...state.given, connectionId: route.connection, node: route.node, ...Object.fromEntries(names) };
}

export function settleForm(state: FormState, report?: JobReport): void {
  welcomeOpener(state);
  for (const resolve of state.waiting.splice(0)) resolve(report);
}

/** A form that is opened again has a second waiting command, and must keep the first. */
export function welcomeOpener(state: FormState): void {
  if (state.opener) state.waiting.push(state.opener);
  state.opener = undefined;
}

export const formBasics = {
  identity: ['action', ...routeNames],
  initialState: () => ({ given: {}, waiting: [] }),
  follow: ({ state }) => ({ dispose: () => settleForm(state) }),
} satisfies Partial<Page<FormState>>;

export async function openForm(panels: Panels, page: string, action: string, call: Invocation) {
  const names = routeNames.flatMap((key) => (call.text(key) === undefined ? [] : [[key, call.text(key)] as const]));
  const route = await call.route(page, { action, ...Object.fromEntries(names) });
  return new Promise<JobReport | undefined>((opener) =>
    panels.open(route, { seed: { given: call.args, opener, outcome: undefined } }),
  );
}
