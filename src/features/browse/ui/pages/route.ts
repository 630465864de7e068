import * as vscode from 'vscode';
import { settle } from '../../../../base/errors';
import { parseMessageText } from '../../../../model/message/readMessage';
import type { RouteNode, Verdict } from '../../../../model/routing/route';
import { formatCount } from '../../../../base/text';
import { decodeTextFile } from '../../../../base/textFile';
import type { Badge } from '../../../../model/view/cells';
import type { Block, Branch } from '../../../../model/panel/view';
import { toRoutedMessage } from '../../../../model/routing/routedMessage';
import { textOf, type ActionInput, type PageContext } from '../../../../workbench/panels/page';
import { destinationOf } from '../../../../workbench/panels/links';
import { banner } from '../../../../workbench/panels/parts';
import { diagnosisService } from '../../../diagnosis';

export interface RouteState {
  /** The text of the message file whose route is previewed. */
  message?: string;
  /** Whether the form for it is open. */
  asking?: boolean;
}

const kinds: Record<RouteNode['kind'], { kind: string; icon: string }> = {
  address: { kind: 'Address', icon: 'mention' },
  divert: { kind: 'Divert', icon: 'git-branch' },
  queue: { kind: 'Queue', icon: 'inbox' },
  consumer: { kind: 'Consumer', icon: 'plug' },
  'dead-letter': { kind: 'On failure', icon: 'error' },
  expiry: { kind: 'On expiry', icon: 'watch' },
};

const verdicts: Record<Verdict['outcome'], Badge> = {
  takes: { label: 'Takes it', tone: 'good', icon: 'check' },
  'may-take': { label: 'May take it', tone: 'info', icon: 'arrow-swap' },
  unpredictable: { label: 'Cannot tell', tone: 'warning', icon: 'question' },
  drops: { label: 'Does not', tone: 'muted', icon: 'close' },
};

const example = `{
  "priority": 4,
  "properties": { "tenant": "acme" }
}`;

function branchOf(node: RouteNode): Branch {
  const { kind, name, tags, filter, counts, link, verdict, children } = node;
  return {
    ...kinds[kind],
    label: name,
    link: link ? destinationOf(link).route : undefined,
    code: filter ?? undefined,
    badges: tags.map(({ text, attention }) => ({ label: text, tone: attention ? 'warning' : 'muted' })),
    countsText: counts.map(({ label, value }) => `${formatCount(value)} ${label}`).join(' · '),
    verdict: verdict ? { ...verdicts[verdict.outcome], why: verdict.reason } : undefined,
    children: children.map(branchOf),
  };
}

async function pickMessageFile(): Promise<string | undefined> {
  const [file] =
    (await vscode.window.showOpenDialog({
      title: 'Preview the route of a message file',
      defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
      filters: { 'Message file': ['json'] },
    })) ?? [];
  return file && decodeTextFile(await vscode.workspace.fs.readFile(file));
}

export async function routeTab(page: PageContext<RouteState>, address: string): Promise<Block[]> {
  const { state, scope, caller, maxAgeMs } = page;
  const diagnosis = page.engine.get(diagnosisService);
  const map = async (): Promise<Block> => ({
    type: 'branches',
    root: branchOf(await diagnosis.routeMap(scope, address, caller, maxAgeMs)),
  });
  if (!state.asking && state.message === undefined) {
    const ask = page.action({ label: 'Preview a Message', icon: 'beaker' }, () => (state.asking = true));
    return [{ type: 'toolbar', actions: [ask] }, await map()];
  }

  const hint = 'As in a message file. Nothing is sent.';
  const show = ({ values }: ActionInput) => (state.message = textOf(values, 'message'));
  const form: Block = {
    type: 'form',
    id: 'Message to preview',
    fields: [{ id: 'message', kind: 'lines', label: 'Message', wide: true, value: state.message ?? example, hint }],
    actions: [
      page.action({ label: 'Preview Route', look: 'primary' }, show),
      page.action({ label: 'From a File…' }, async () => (state.message = (await pickMessageFile()) ?? state.message)),
      page.action({ label: 'Close' }, () => Object.assign(state, { message: undefined, asking: false })),
    ],
  };
  const { message } = state;
  if (message === undefined) return [form, await map()];
  const routed = async () =>
    diagnosis.previewRoute(scope, toRoutedMessage(parseMessageText(message), address), caller, maxAgeMs);
  const preview = await settle(routed());
  if (!preview.ok) return [form, banner('error', preview.error.message), await map()];
  const { root, queues, gaps, summary } = preview.value;
  const tone = queues.length === 0 || gaps.length > 0 ? 'warning' : 'good';
  return [form, banner(tone, summary), { type: 'branches', root: branchOf(root) }];
}
