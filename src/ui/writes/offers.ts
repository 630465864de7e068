import * as vscode from 'vscode';
import type { Action } from '../../protocol/view';
import type { Drawing } from '../panels/page';
import type { ActionProvider, Offered } from '../panels/slots';
import { pick } from '../prompts/ask';
import { takesSelection, titleOf } from './catalog';
import { wishesAt, type Wish } from './wishes';
import type { Writing } from './writing';

/** Picked rows go straight to the confirmation. This is their way to a dry run, a rate or a time. */
function withOptions(page: Drawing, wishes: Wish[]): Action[] {
  const choices = wishes
    .filter(({ action }) => takesSelection(action))
    .map((wish) => ({ label: titleOf(wish.action), icon: wish.look.icon, value: wish }));
  if (choices.length === 0) return [];
  return [
    page.action({ label: 'Dry Run or Schedule…', icon: 'beaker', look: 'menu' }, async ({ rows }) => {
      const wish = await pick(choices, { placeholder: 'Which action?' });
      const { connection: connectionId, ...within } = page.scope;
      const args = { connectionId, ...within, ...wish.args(rows), review: true };
      await vscode.commands.executeCommand(`queuescope.${wish.action.name}`, args);
    }),
  ];
}

async function hasField({ services, scope, caller }: Drawing, wish: Wish): Promise<boolean> {
  if (wish.field === undefined) return true;
  const fields = await services.writes.operations.form(wish.action.name, scope, wish.args([]), caller).catch(() => []);
  return fields.some(({ key }) => key === wish.field);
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

    const { operations } = page.services.writes;
    const scope = slot.at === 'remedy' && slot.node !== null ? { ...page.scope, node: slot.node } : page.scope;
    const judged = await Promise.all(
      wishesAt(slot, operations.actions).map(async (wish) => {
        const availability = await operations.availability(wish.action.name, scope, wish.on);
        if (availability.state === 'absent' || !(await hasField(page, wish))) return [];
        return [{ wish, reason: availability.state === 'refused' ? availability.reason : undefined }];
      }),
    );
    const present = judged.flat();
    const allowed = present.filter(({ reason }) => reason === undefined).map(({ wish }) => wish);
    if (allowed.length === 0 && new Set(present.map(({ reason }) => reason)).size <= 1) {
      return { actions: [], refusal: present[0]?.reason, fates: writing.fates };
    }

    // A menu prints the reason under its entry, where a disabled button would hide it in a tooltip.
    const actions = present.map(({ wish, reason }) =>
      page.command(
        reason ? { ...wish.look, look: 'menu', disabled: reason } : wish.look,
        wish.action.name,
        ({ rows }) => wish.args(rows),
      ),
    );
    const picked = slot.at === 'message' || slot.at === 'messageRows';
    return { actions: [...actions, ...(picked ? withOptions(page, allowed) : [])], fates: writing.fates };
  };
}
