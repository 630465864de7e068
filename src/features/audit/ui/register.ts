import type { Workbench } from '../../../workbench/workbench';
import { auditPage } from './auditPage';

export function register({ panels }: Workbench): void {
  panels.addPages(auditPage);
}
