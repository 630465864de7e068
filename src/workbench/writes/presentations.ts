import * as z from 'zod';
import { notFound, unsupported } from '../../base/errors';
import type { JobReport } from '../../model/job';
import { allows } from '../../model/connection/access';
import { suggestedOriginProperty } from '../../model/message/originProperty';
import type { Route } from '../../model/view/cells';
import type { Action } from '../../engine/writes/action';
import { refusalOf, subjectOf } from '../../engine/writes/permission';
import { known } from '../../engine/reads/snapshots';
import type { Presentation } from '../commands/commands';
import type { Arguments, Invocation } from '../commands/invocation';
import type { Workbench } from '../workbench';
import { pick, type Choice } from '../prompts/ask';
import { needsTarget, takesSelection, titleOf } from './catalog';
import { openForm } from './openForm';
import { askField, fitsPrompt } from './questions';
import { reviewSelection } from './selection';
import { askTarget, askTargetConnection } from './targetPicker';
import type { Writing } from './writing';

/**
 * A write that the policy forbids goes straight to the write pipeline, which records the refusal and rejects with it.
 */
async function requirePermitted({ engine }: Pick<Workbench, 'engine'>, name: string, call: Invocation): Promise<void> {
  const { pipeline } = engine.writes;
  const [action, scope] = [pipeline.action(name), await call.scope()];
  // A queue that is to be created has no name yet.
  const args: Arguments = { ...call.args, queue: call.args.queue ?? null };
  const subject = subjectOf(action, args);
  // The target that is still to be picked may be on another connection.
  subject.onlyReads ||= action.copies && args.target === undefined && pipeline.targetsFor(action, scope).length > 0;
  if (refusalOf(engine.registry.byId(scope.connection), action, subject)) {
    await pipeline.run(name, scope, args, call.caller);
  }
}

/** Refuses before any question is asked what would be refused after the last one. */
export async function requireAvailable({ engine }: Pick<Workbench, 'engine'>, name: string, call: Invocation) {
  await requirePermitted({ engine }, name, call);
  const scope = await call.scope();
  // This signs in where that is needed, which asking for availability never does.
  const { identity } = await engine.reads.stats.offer(scope, call.caller);
  const { pipeline } = engine.writes;
  const found = await pipeline.availability(name, scope, call.text('queue') ?? call.text('address'));
  if (found.state === 'available') return;
  const absent = `${titleOf(pipeline.action(name))} is not something that ${identity.product} can do.`;
  throw unsupported(found.state === 'refused' ? found.reason : absent);
}

async function pickFrom(choices: Choice<string>[], what: string, title: string): Promise<string> {
  if (choices.length === 0) throw notFound(`This broker has no ${what} to choose.`);
  return pick(choices, { title, placeholder: `Which ${what}?` });
}

/** Asks which object the action is about, where it came from the palette. */
async function askSubject({ engine }: Workbench, action: Action, call: Invocation): Promise<void> {
  const title = titleOf(action);
  const [target] = action.on;
  const snapshot = async () => engine.reads.snapshots.read(await call.scope(), call.caller, 5000);
  await call.scope();
  if (target === 'queue' || target === 'message' || target === 'consumer') {
    await call.queue('queue', `${title}: which queue?`);
  } else if (target === 'address') await call.address('address', `${title}: which address?`);
  else if (target === 'divert') {
    await call.ask('divert', async () => {
      const choices = known((await snapshot()).diverts).map(({ name, effect, address, forwardingAddress }) => ({
        label: name,
        description: `${effect} ${address} → ${forwardingAddress}`,
        value: name,
      }));
      return pickFrom(choices, 'divert', title);
    });
  } else if (target === 'client') {
    await call.ask('client', async () => {
      const { rows } = await engine.reads.stats.listing(await call.scope(), 'connections', call.caller);
      const choices = rows.map(({ key, cells }) => ({
        label: key,
        description: cells.flatMap((cell) => (typeof cell === 'string' && cell !== key ? cell : [])).join(' · '),
        value: key,
      }));
      return pickFrom(choices, 'client connection', title);
    });
  }
}

/** The message of the page that had focus, where it is on the queue that the command is about. */
export async function messageOf(near: Route | undefined, call: Invocation): Promise<string | undefined> {
  const [queue, { connection }] = [await call.queue(), await call.scope()];
  return near?.page === 'message' && near.connection === connection && near.queue === queue ? near.ref : undefined;
}

/** Whether the user must still say what to act on, or how. `review` asks for that list even so. */
function needsReview({ args }: Invocation, openMessage: string | undefined): boolean {
  const { review } = args;
  delete args.review;
  if ([args.refs, args.failure, args.selector, args.all].some((given) => given !== undefined)) return review === true;
  Object.assign(args, openMessage === undefined ? { all: true } : { refs: [openMessage] });
  return true;
}

/** A page's buttons go by the rows on screen. The tree and the palette have none, so the first few are listed. */
async function suggestOrigin({ engine: { reads } }: Workbench, call: Invocation): Promise<void> {
  const [scope, queue] = [await call.scope(), await call.queue()];
  if (!(['browse', 'content'] as const).every((flag) => allows(reads.profile(scope), queue, flag))) return;
  const { rows } = await reads.messages.browse(scope, queue, { offset: 0, limit: 25 }, call.caller);
  call.args.originProperty ??= suggestedOriginProperty(rows, queue);
}

/** How a write's command asks for what is missing. Those with screens of their own replace this. */
export function presentationOf(workbench: Workbench, writing: Writing, action: Action): Presentation {
  const { pipeline } = workbench.engine.writes;
  const asked = async (call: Invocation) => {
    const near = workbench.panels.activeRoute;
    await askSubject(workbench, action, call);
    if (!takesSelection(action)) return;
    const isFromPage = call.args.review === true;
    const review = needsReview(call, await messageOf(near, call));
    if (action.targetConnections) await askTargetConnection(workbench.engine, action, call);
    else if (review || (needsTarget(action) && call.args.target === undefined)) {
      await requireAvailable(workbench, action.name, call);
    }
    if (needsTarget(action)) await askTarget(workbench.engine, action, call);
    if (review && !isFromPage && 'originProperty' in action.arguments) await suggestOrigin(workbench, call);
    if (review) await reviewSelection(workbench.engine, action, call);
  };

  /** Asks for the rest in a prompt, or gives true where it takes a page. */
  const needsPage = async (call: Invocation): Promise<boolean> => {
    if (!action.form) return false;
    const { args } = call;
    const missing = Object.entries(action.arguments).some(
      ([key, schema]) => args[key] === undefined && !z.safeParse(schema, undefined).success,
    );
    // Whoever gives a reason or a dry run with all that is required has left nothing out.
    if (!missing && (args.reason !== undefined || args.dryRun !== undefined)) return false;
    await requirePermitted(workbench, action.name, call);
    const fields = await pipeline.form(action.name, await call.scope(), args, call.caller);
    const untouched = fields.every(({ key, within }) => args[within ?? key] === undefined);
    const [first, second] = fields;
    if (!first || !(missing || untouched) || (first.kind === 'boolean' && !second)) return false;
    await requireAvailable(workbench, action.name, call);
    if (second || !fitsPrompt(first)) return true;
    args[first.key] = await askField(titleOf(action), first);
    return false;
  };

  return {
    ask: asked,
    around: async (call, run): Promise<JobReport | undefined> =>
      (await needsPage(call)) ? openForm(workbench.panels, 'form', action.name, call) : writing.follow(call.args, run),
  };
}
