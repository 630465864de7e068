import type { Workbench } from '../../../workbench/workbench';
import { sharedBodyTabs } from '../../bodies/ui';
import { addressPage } from './pages/address';
import { brokerPage } from './pages/broker';
import { messagePage } from './pages/message';
import { queuePage } from './pages/queue';
import { addMessageCommands } from './messageCommands';
import { presentReads } from './readPresentations';
import { addViewCommands } from './viewCommands';

/** The pages and commands for looking at a broker. */
export function register(workbench: Workbench): void {
  const { panels } = workbench;
  panels.addPages(brokerPage, addressPage, queuePage, messagePage(workbench.get(sharedBodyTabs)));
  addViewCommands(workbench);
  addMessageCommands(workbench);
  presentReads(workbench);
}
