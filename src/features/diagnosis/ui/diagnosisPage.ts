import * as vscode from 'vscode';
import { deadLettersOf, type DiagnosisTarget, type Finding } from '../finding';
import { compact } from '../../../base/compact';
import { listOf } from '../../../base/text';
import type { Block, Button, ListItem } from '../../../model/panel/view';
import type { Drawing, Page } from '../../../workbench/panels/page';
import { destinationOf } from '../../../workbench/panels/links';
import { diagnosisService } from '../diagnosis';
import { findingEvidence, type FindingEvidence } from '../findingEvidence';
import { signsOf } from './signs';

const verdicts = {
  healthy: { tone: 'good', icon: 'pass' },
  unwell: { tone: 'warning', icon: 'warning' },
  unsure: { tone: 'info', icon: 'question' },
} as const;

/** A list of messages is opened with the selector that picks those of the finding, or with none. */
function showButton(page: Drawing, { code, subject, link, node, rests }: Finding): Button {
  const { route, name } = destinationOf(link);
  const onNode = { connection: page.scope.connection, node: node ?? page.scope.node };
  return page.action({ label: `Show ${name}`, key: JSON.stringify([code, subject, node, link, rests]) }, async () => {
    if (link.screen !== 'queue' || link.tab !== 'messages') return page.go({ ...route, ...onNode });
    const caller = { signal: new AbortController().signal, interactive: true };
    const { from } = link;
    const selector = from && (await page.engine.reads.messages.failedIn(onNode, from.name, caller, from.isAddress));
    page.go({ ...route, ...onNode }, { selector: selector ?? '', offset: 0 });
  });
}

async function triageButtons(page: Drawing, finding: Finding): Promise<Button[]> {
  const held = deadLettersOf(finding);
  if (!held) return [];
  const { queue, from } = held;
  const home = { connection: page.scope.connection, node: held.node ?? page.scope.node };
  const offer = await page.engine.reads.stats.offer(home, page.caller).catch(() => undefined);
  if (!offer?.has.browsing || offer.metadataOnly !== undefined) return [];
  return [
    page.action({ label: 'Find the Causes', key: JSON.stringify(['triage', held]) }, async () => {
      const selector =
        from &&
        (await page.engine.reads.messages.failedIn(home, from, {
          signal: new AbortController().signal,
          interactive: true,
        }));
      await vscode.commands.executeCommand('queuescope.triage', {
        connectionId: home.connection,
        node: home.node,
        queue,
        selector,
      });
    }),
  ];
}

async function itemOf(page: Drawing, finding: Finding & FindingEvidence): Promise<ListItem> {
  const { severity, message, nearMisses, facts, note, caveat, remedy, node } = finding;
  const fix = remedy ? await page.offers({ at: 'remedy', remedy, node }) : undefined;
  return {
    ...(severity === 'problem'
      ? { icon: 'warning', tone: 'warning', kind: 'Problem' }
      : { icon: 'info', kind: 'Note' }),
    text: message,
    point: nearMisses.join('\n'),
    evidence: facts,
    detail: compact(note, caveat, fix?.refusal).join(' '),
    actions: [...(await triageButtons(page, finding)), showButton(page, finding), ...(fix?.actions ?? [])],
  };
}

async function examine({ engine, scope, caller }: Drawing, target: DiagnosisTarget) {
  const report = await engine.get(diagnosisService).diagnose(scope, target, caller);
  const findings = [];
  for (const finding of report.findings)
    findings.push({ ...finding, ...(await findingEvidence(engine.reads, scope, finding, caller)) });
  // The diagnosis has just taken one.
  const snapshot = await engine.reads.snapshots.read(scope, caller, 5000);
  return { ...report, findings, signs: signsOf(snapshot, target, findings) };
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
    const report = await page.keep('report', [target, page.state.revision], () => examine(page, target));
    const hasChanged = signsOf(await page.snapshot(), target, report.findings) !== report.signs;
    const again = { label: 'Figures have changed: diagnose again', icon: 'refresh' };
    const actions = hasChanged ? [page.action(again, () => page.state.revision++)] : [];
    const items = await Promise.all(report.findings.map((finding) => itemOf(page, finding)));
    const [problems, notes] = [items.filter(({ tone }) => tone), items.filter(({ tone }) => !tone)];
    const look = report.healthy ? verdicts.healthy : problems.length > 0 ? verdicts.unwell : verdicts.unsure;
    const lines = report.nodes.length > 0 ? [`Read from ${listOf(report.nodes)}.`] : [];
    const blocks = compact<Block>(
      { type: 'outcome', ...look, title: report.summary, lines },
      problems.length > 0 && {
        type: 'list',
        title: problems.length > 1 ? 'Likeliest first' : undefined,
        items: problems,
      },
      notes.length > 0 && { type: 'list', title: 'Worth knowing', items: notes },
    );
    if (report.unchecked.length > 0) {
      const unchecked = report.unchecked.map((text) => ({ icon: 'question', kind: 'Not checked', text }));
      blocks.push({ type: 'list', title: 'What could not be checked', items: unchecked });
    }
    const link = queue === undefined ? { page: 'address', address } : { page: 'queue', queue, tab: 'overview' };
    return { kind: 'Diagnosis', title: queue ?? address, crumbs: [{ label: queue ?? address, link }], actions, blocks };
  },
};
