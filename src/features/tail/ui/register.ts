import * as z from 'zod';
import type { Workbench } from '../../../workbench/workbench';
import { tailMessagePage } from './messagePage';
import { tailPage } from './tailPage';
import { tailService } from '../tails';
import type { ActionProvider } from '../../../workbench/panels/page';
import { publicScope } from '../../../engine/reads/scope';
import { sharedOutOfSight, type Activity } from '../../../workbench/outOfSight';
import type { Tail } from '../tail';
import { sharedBodyTabs } from '../../bodies/ui';

const startedSchema = z.object({ address: z.string(), routingType: z.string() });

const offerTail: ActionProvider = async (slot, page) => {
  const address = slot.at === 'address' ? slot.address.name : slot.at === 'queue' ? slot.queue.address : null;
  if (address === null) return { actions: [] };
  const availability = await page.engine.get(tailService).availability(page.scope, address);
  if (availability.state === 'absent') return { actions: [] };
  const disabled = availability.state === 'refused' ? availability.reason : undefined;
  const look = { label: 'Live Tail', icon: 'broadcast', hint: `Watch what is sent to ${address}.`, disabled };
  const routingType = slot.at === 'queue' ? (slot.queue.routingType ?? undefined) : undefined;
  const place = slot.at === 'queue' || disabled ? ({ look: 'menu' } as const) : {};
  return { actions: [page.command({ ...look, ...place }, 'startTail', { address, routingType })] };
};

function activityOf({ scope, plan: { address } }: Tail): Activity {
  const route = { ...publicScope(scope), page: 'tail', address };
  return { nouns: ['tail', 'tails'], icon: 'broadcast', text: `Tailing ${address}`, route };
}

export function register(workbench: Workbench): void {
  const { engine, panels, commands, tree } = workbench;
  panels.addPages(tailPage(), tailMessagePage(workbench.get(sharedBodyTabs)));
  panels.addActions(offerTail);
  const tails = engine.get(tailService);
  workbench.get(sharedOutOfSight).add(() => tails.running().map(activityOf), tails.onDidChange);
  tree.addContext(({ kind, scope }) =>
    (kind === 'queue' || kind === 'address') && tails.offeredOn(scope) ? ['tailable'] : [],
  );
  commands.present('startTail', {
    ask: (call) => (call.args.queue === undefined ? call.address('address', 'Tail which address?') : call.scope()),
    show: async (call, started) => panels.open(await call.route('tail', startedSchema.parse(started))),
  });
}
