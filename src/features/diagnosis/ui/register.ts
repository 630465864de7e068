import { askQueueOrAddress } from '../../../workbench/commands/queueOrAddress';
import type { Workbench } from '../../../workbench/workbench';
import { diagnosisPage } from './diagnosisPage';

export function register({ commands, panels, engine }: Workbench): void {
  panels.addPages(diagnosisPage);
  commands.present('diagnose', {
    ask: (call) => askQueueOrAddress(call, engine, 'Diagnose which queue or address?'),
    opens: (call) => call.page('diagnosis', { queue: call.text('queue'), address: call.text('address') }),
  });
}
