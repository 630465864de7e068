import * as vscode from 'vscode';
import type { Button } from '../../model/panel/view';
import { publicScope } from '../../engine/reads/scope';
import type { Drawing, ActionProvider } from '../panels/page';
import type { Offered, Slot } from '../panels/slots';
import { pick } from '../prompts/ask';
import { takesSelection, titleOf } from './catalog';
import { actionButtonsAt, type ActionButton } from './actionButtons';
import type { Writing } from './writing';

/** Picked rows go straight to the confirmation. This is their way to a dry run, a rate or a time. */
function withOptions(page: Drawing, actionButtons: ActionButton[]): Button[] {
  const choices = actionButtons
    .filter(({ action, isVariant }) => takesSelection(action) && !isVariant)
    .map((button) => ({ label: titleOf(button.action), icon: button.look.icon, value: button }));
  if (choices.length === 0) return [];
  return [
    page.action({ label: 'Dry Run or Schedule…', icon: 'beaker', look: 'menu' }, async ({ rows }) => {
      const actionButton = await pick(choices, { placeholder: 'Which action?' });
      const { connection: connectionId, ...within } = publicScope(page.scope);
      const args = { connectionId, ...within, ...actionButton.args(rows), review: true };
      await vscode.commands.executeCommand(`queuescope.${actionButton.action.name}`, args);
    }),
  ];
}

async function hasField({ engine, scope, caller }: Drawing, { action, args, field }: ActionButton): Promise<boolean> {
  if (field === undefined) return true;
  const fields = await engine.writes.pipeline.form(action.name, scope, args([]), caller).catch(() => []);
  return fields.some(({ key }) => key === field);
}

function whyNotWhole(slot: Slot): string | undefined {
  if (slot.at === 'messageRows') return slot.unread ?? undefined;
  const whole = slot.at === 'message' ? slot.whole : undefined;
  if (whole?.masked) return 'It needs "content" access to this queue.';
  return whole?.message.incomplete && 'This message could not be read whole.';
}

/** The writes at each place on a page. What a broker lacks is left out, and what is refused says why. */
export function offerWrites(writing: Writing): ActionProvider {
  return async (slot, page): Promise<Offered> => {
    if (slot.at === 'message') {
      if (slot.place === 'in-flight') {
        return { actions: [], refusal: 'A consumer holds this message. Closing the consumer returns it to the queue.' };
      }
      const fate = writing.fates.get(slot.row.ref);
      const text = `This message has left the queue: it was ${fate}.`;
      if (fate) return { actions: [], banners: [{ type: 'banner', tone: 'info', text }] };
    }

    const { pipeline } = page.engine.writes;
    const scope = slot.at === 'remedy' && slot.node !== null ? { ...page.scope, node: slot.node } : page.scope;
    const judged = await Promise.all(
      actionButtonsAt(slot, pipeline.actions).map(async (actionButton) => {
        const availability = await pipeline.availability(actionButton.action.name, scope, actionButton.on);
        if (availability.state === 'absent' || !(await hasField(page, actionButton))) return [];
        const unread = actionButton.action.needsWhole ? whyNotWhole(slot) : undefined;
        return [{ ...actionButton, reason: availability.state === 'refused' ? availability.reason : unread }];
      }),
    );
    const present = judged.flat();
    const allowed = present.filter(({ reason }) => reason === undefined);
    // A read-only connection still lets messages be copied to another.
    const reasons = new Set(present.flatMap(({ reason }) => reason ?? []));
    const [refusal] =
      reasons.size === 1 && (allowed.length === 0 || page.profile.policy === 'read-only') ? reasons : [];

    // A menu prints the reason under its entry, where a disabled button would hide it in a tooltip.
    const actions = (refusal ? allowed : present).map(({ action, look, args, reason }) =>
      page.command(reason ? { ...look, look: 'menu', disabled: reason } : look, action, ({ rows }) => args(rows)),
    );
    const picked = slot.at === 'message' || slot.at === 'messageRows';
    return { actions: [...actions, ...(picked ? withOptions(page, allowed) : [])], refusal, fates: writing.fates };
  };
}
