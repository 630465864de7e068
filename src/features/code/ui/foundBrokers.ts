import * as vscode from 'vscode';
import { hostAndPort } from '../../../model/connection/address';
import { kindFacts } from '../../../model/connection/kinds';
import { nameOf } from '../discovery/fileKinds';
import { notFound } from '../../../base/errors';
import { listOf, revealControls } from '../../../base/text';
import type { Discovery } from '../discovery/discovery';
import type { Invocation } from '../../../workbench/commands/invocation';
import { pick, type Choice } from '../../../workbench/prompts/ask';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import type { FoundBroker } from '../../../model/connection/foundBroker';

/** A row of the view, which is also the argument of its commands. It holds no login. */
interface Row {
  broker: string;
  file?: string;
  line?: number;
}

const keyOf = ({ kind, places }: FoundBroker) => `${kind} ${places.join()}`;
const iconOf = ({ environment }: FoundBroker) => (environment === 'production' ? 'shield' : 'plug');

function summaryOf({ kind, brokerUrl, amqpUrl, managementUrl, places }: FoundBroker): string {
  const address = managementUrl ?? brokerUrl ?? amqpUrl;
  return `${address ? hostAndPort(new URL(address)) : places[0]} · ${kind ? kindFacts[kind].title : brokerUrl ? 'JMS' : amqpUrl ? 'AMQP' : 'STOMP'}`;
}

/** The brokers that the workspace names, in a view beside the welcome text. */
export class FoundBrokers implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private shown: FoundBroker[] = [];

  constructor(private readonly discovery: Discovery) {}

  async choices(): Promise<Choice<FoundBroker>[]> {
    return (await this.look()).map((found) => ({
      label: found.name,
      icon: iconOf(found),
      description: summaryOf(found),
      detail: `Found in ${listOf(
        found.origins.map((origin) => this.discovery.where(origin)),
        3,
      )}`,
      value: found,
    }));
  }

  /** The broker of the row that a command was run on, or else the one that the user picks. */
  async chosen(call: Invocation): Promise<FoundBroker> {
    const choices = await this.choices();
    const named = choices.find(({ value }) => keyOf(value) === call.args.broker);
    if (named) return named.value;
    // The welcome view shows the only one already, so there is nothing to pick.
    if (call.args.seen === true && choices.length === 1 && choices[0]) return choices[0].value;
    if (choices.length > 0) return pick(choices, { placeholder: 'Which broker do you want to connect to?' });
    throw notFound('This workspace names no broker that has no connection yet.', 'Run "Queuescope: Add Connection".');
  }

  async refresh(): Promise<void> {
    this.shown = await this.look();
    await vscode.commands.executeCommand('setContext', 'queuescope.found', this.shown.length > 0 ? 'some' : 'none');
    this.changed.fire();
  }

  getChildren(row?: Row): Row[] {
    if (!row) return this.shown.map((found) => ({ broker: keyOf(found) }));
    return this.find(row)?.origins.map(({ file, line }) => ({ broker: row.broker, file, line })) ?? [];
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { file, line = 0 } = row;
    if (file !== undefined) {
      const selection = new vscode.Range(line, 0, line, 0);
      return {
        label: withoutIcons(nameOf(file)),
        description: `line ${line + 1}`,
        tooltip: revealControls(this.discovery.where({ file, line })),
        resourceUri: vscode.Uri.file(file),
        command: { title: 'Open', command: 'vscode.open', arguments: [vscode.Uri.file(file), { selection }] },
      };
    }
    const found = this.find(row);
    if (!found) return {};
    return {
      id: row.broker,
      label: withoutIcons(found.name),
      description: summaryOf(found),
      accessibilityInformation: { label: `Connect to ${withoutIcons(found.name)}, ${summaryOf(found)}` },
      tooltip: `${summaryOf(found)}\nNothing is dialled until you connect.`,
      iconPath: new vscode.ThemeIcon(iconOf(found)),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
      contextValue: 'found',
      command: { title: 'Connect', command: 'queuescope.connectToFound', arguments: [row] },
    };
  }

  private find({ broker }: Row): FoundBroker | undefined {
    return this.shown.find((found) => keyOf(found) === broker);
  }

  /** An untrusted workspace supplies no connections, so it suggests none either. */
  private async look(): Promise<FoundBroker[]> {
    return vscode.workspace.isTrusted ? this.discovery.offers() : [];
  }
}
