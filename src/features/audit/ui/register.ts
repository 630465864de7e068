import type { Workbench } from '../../../workbench/workbench';
import { auditPage } from './auditPage';

export function register({ commands, panels }: Workbench): void {
  panels.addPages(auditPage);
  commands.present('readAudit', { ask: () => Promise.resolve(), opens: () => ({ route: { page: 'audit' } }) });
}
