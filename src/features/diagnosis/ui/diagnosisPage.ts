import type { Finding } from '../finding';
import { listOf } from '../../../base/text';
import type { Block, ListItem } from '../../../model/panel/view';
import type { Drawing, Page } from '../../../workbench/panels/page';
import { destinationOf } from '../../../workbench/panels/links';
import { diagnosisService } from '../diagnosis';

async function itemOf(page: Drawing, { code, severity, message, link, remedy, node }: Finding): Promise<ListItem> {
  const { route, name } = destinationOf(link);
  const onNode = { connection: page.scope.connection, node: node ?? page.scope.node };
  const fix = remedy ? await page.offers({ at: 'remedy', remedy, node }) : undefined;
  const look =
    severity === 'problem'
      ? { icon: 'warning', tone: 'warning' as const, kind: 'Problem' }
      : { icon: 'info', kind: 'Note' };
  return {
    ...look,
    text: message,
    detail: [`${look.kind}: ${code}`, fix?.refusal].filter(Boolean).join(' · '),
    actions: [...(fix?.actions ?? []), page.action({ label: `Show ${name}` }, () => page.go({ ...route, ...onNode }))],
  };
}

export const diagnosisPage: Page<{ revision: number }> = {
  id: 'diagnosis',
  identity: ['address', 'queue'],
  heading: (route) => ({ kind: 'Diagnosis', title: `Diagnose ${route.queue ?? route.address}` }),
  polls: () => true,
  initialState: () => ({ revision: 0 }),

  async render(page) {
    const { queue, address = '' } = page.route;
    const target = queue === undefined ? { address } : { queue };
    // It may scan a queue for a consumer's selector, so a poll does not repeat it.
    if (page.cause === 'open') page.state.revision++;
    const report = await page.keep('report', [target, page.state.revision], () =>
      page.engine.get(diagnosisService).diagnose(page.scope, target, page.caller),
    );
    const problems = report.findings.some(({ severity }) => severity === 'problem');
    const blocks: Block[] = [
      { type: 'banner', tone: report.healthy ? 'good' : problems ? 'warning' : 'info', text: report.summary },
    ];
    if (report.findings.length > 0) {
      const items = await Promise.all(report.findings.map((finding) => itemOf(page, finding)));
      blocks.push({ type: 'list', title: 'Findings, likeliest first', items });
    }
    if (report.unchecked.length > 0) {
      const items = report.unchecked.map((text) => ({ icon: 'question', kind: 'Not checked', text }));
      blocks.push({ type: 'list', title: 'What could not be checked', items });
    }
    const nodes = report.nodes.length > 0 ? [`Read from ${listOf(report.nodes)}.`] : [];
    blocks.push(...[...nodes, ...report.caveats].map((text): Block => ({ type: 'note', text })));
    const link = queue === undefined ? { page: 'address', address } : { page: 'queue', queue, tab: 'overview' };
    return { kind: 'Diagnosis', title: queue ?? address, crumbs: [{ label: queue ?? address, link }], blocks };
  },
};
