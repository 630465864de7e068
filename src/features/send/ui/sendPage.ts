import * as vscode from 'vscode';
import { parseMessageText } from '../../../model/message/readMessage';
import { toRoutedMessage } from '../../../model/routing/routedMessage';
import type { Route } from '../../../model/view/cells';
import type { Block, PanelField } from '../../../model/panel/view';
import { textOf, type ActionInput, type Page } from '../../../workbench/panels/page';
import { readNumber } from '../../../workbench/writes/answers';
import type { Writing } from '../../../workbench/writes/writing';
import { submit } from '../../../workbench/writes/formPage';
import { argumentsIn, formBasics, settleForm, welcomeOpener, type FormState } from '../../../workbench/writes/openForm';
import { banner, note } from '../../../workbench/panels/parts';
import { diagnosisService } from '../../diagnosis';
import { exampleProperties, messageTextOf } from './sendText';
import { compact } from '../../../base/compact';

const folded = 'Headers and repeats';
const header = (id: string, label: string, placeholder?: string): PanelField => ({
  kind: 'text',
  value: '',
  ...{ id, label, placeholder, folded },
});

const fields: PanelField[] = [
  { id: 'body', kind: 'lines', label: 'Body', wide: true, value: '', hint: 'It is sent as text, exactly as typed.' },
  {
    id: 'properties',
    kind: 'lines',
    label: 'Properties',
    wide: true,
    value: '',
    placeholder: exampleProperties,
    hint: 'One name = value a line. 7 is an int, 2.0 a double, true a boolean and "7" text. {"long": 7} names a type.',
  },
  header('messageId', 'Message id'),
  header('correlationId', 'Correlation id'),
  header('groupId', 'Group'),
  header('subject', 'Subject'),
  header('replyTo', 'Reply to'),
  header('contentType', 'Content type'),
  header('priority', 'Priority', '4'),
  header('timeToLive', 'Time to live (ms)', 'It never expires'),
  header('delay', 'Delay (ms)', 'None'),
  header('repeat', 'How many times', '1'),
  { id: 'durable', kind: 'check', label: 'Durable', value: true, folded },
  { id: 'template', kind: 'check', label: 'Expand ${uuid}, ${now} and ${index}', wide: true, value: false, folded },
];

async function saveAsFile(text: string, name: string): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const file = await vscode.window.showSaveDialog({
    defaultUri: folder && vscode.Uri.joinPath(folder, `${name.replace(/[^\p{L}\p{N}._-]+/gu, '-')}.message.json`),
    filters: { 'Message file': ['json'] },
  });
  if (!file) return;
  await vscode.workspace.fs.writeFile(file, Buffer.from(text));
  await vscode.window.showTextDocument(file, { preview: false });
}

const heading = ({ queue, address }: Route) => ({ kind: 'Send a message', title: `Send to ${queue ?? address}` });

export function sendPage(writing: Writing): Page<FormState> {
  return {
    ...formBasics,
    id: 'send',
    heading,

    async render(page) {
      const { state, route, scope, engine, caller } = page;
      const { queue, address } = route;
      welcomeOpener(state);
      const found = await engine.writes.pipeline.availability('send', scope, queue ?? address);
      const disabled = found.state === 'refused' ? found.reason : undefined;

      const send = ({ values }: ActionInput) =>
        submit(state, async () => {
          const times = textOf(values, 'repeat').trim();
          const repeat = times ? { repeat: readNumber(times, 'How many times', { least: 1 }) } : {};
          const message = messageTextOf(values);
          const report = await writing.run('send', { ...argumentsIn(route, state), ...repeat, message });
          if (report) settleForm(state, report);
          return undefined;
        });
      const preview = (to: string) => (input: ActionInput) =>
        submit(state, async (): Promise<Block> => {
          const message = toRoutedMessage(parseMessageText(messageTextOf(input.values)), to);
          const { queues, gaps, summary } = await engine.get(diagnosisService).previewRoute(scope, message, caller, 0);
          return banner(queues.length > 0 && gaps.length === 0 ? 'info' : 'warning', summary);
        });
      const save = ({ values }: ActionInput) =>
        submit(state, async () => {
          const home = address ?? (await engine.reads.stats.queue(scope, queue ?? '', caller)).address;
          await saveAsFile(messageTextOf({ ...values, address: home ?? queue }), queue ?? address ?? 'new');
          return undefined;
        });

      const target = { queue, address, scope: route.scope };
      const reach =
        queue === undefined
          ? 'The broker routes it as it would any producer’s message.'
          : 'No other queue on its address gets it. This queue’s filter still applies.';
      return {
        ...heading(route),
        banners: compact(disabled ? banner('warning', disabled) : state.outcome),
        blocks: [
          note(reach),
          {
            type: 'form',
            id: 'Message to send',
            focus: true,
            fields,
            actions: [
              page.action({ label: 'Send', icon: 'send', look: 'primary', hint: 'Ctrl+Enter', disabled }, send),
              ...(address === undefined ? [] : [page.action({ label: 'Preview Route' }, preview(address))]),
              page.action({ label: 'Save as Message File…' }, save),
              page.command({ label: 'Send from a File…', disabled }, 'sendFile', target),
            ],
          },
        ],
      };
    },
  };
}
