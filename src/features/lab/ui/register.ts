import * as vscode from 'vscode';
import { notFound, toQueuescopeError } from '../../../base/errors';
import { type LabKind, labKinds, labs, usualLab } from '../kinds';
import type { Lab, LabConnection } from '../lab';
import { inform, showError, warn } from '../../../workbench/prompts/notify';
import { withCancellableProgress } from '../../../workbench/prompts/progress';
import type { Workbench } from '../../../workbench/workbench';
import type { CommandName } from '../../../workbench/commands/names';
import { addWalkthrough } from './walkthrough';

/** The lab of this window. Each window has its own, on its own ports, which ends with the window. */
class LabCommands {
  private lab: Lab | undefined;
  private kind: LabKind = usualLab;
  private starting: { done: Promise<void>; cancel: AbortController } | undefined;

  constructor(private readonly workbench: Workbench) {}

  async start(kind: LabKind): Promise<void> {
    if (this.starting) await this.starting.done.catch(() => undefined);
    else if (!this.lab) await this.launch('Starting the lab', kind);
    else if (kind === this.kind) void inform('The lab is already running.');
    else void inform(`The lab is already running, with ${labs[this.kind].label}. Stop it first.`);
  }

  async reset(): Promise<void> {
    if (this.starting) await this.starting.done.catch(() => undefined);
    else await this.launch('Resetting the lab', this.kind);
  }

  async stop(): Promise<void> {
    this.starting?.cancel.abort();
    await this.starting?.done.catch(() => undefined);
    await this.discard();
  }

  async copyLogin(): Promise<void> {
    if (!this.lab) throw notFound('The lab is not running.', 'Run Start Lab first.');
    await vscode.env.clipboard.writeText(JSON.stringify(this.lab.connection, null, 2));
    void inform("Copied the lab's addresses, user and password.");
  }

  private async discard(): Promise<LabConnection | undefined> {
    const { lab } = this;
    if (!lab) return undefined;
    this.show(undefined);
    await lab.stop();
    this.workbench.log.info('The lab has stopped.');
    return lab.connection;
  }

  private async launch(title: string, kind: LabKind): Promise<void> {
    this.kind = kind;
    const cancel = new AbortController();
    const done = withCancellableProgress(title, async (signal, report) => {
      const { startLab } = await import('../lab');
      const lab = await startLab(AbortSignal.any([signal, cancel.signal]), report, await this.discard(), kind);
      this.show(lab);
      this.workbench.log.info(`The lab runs at ${lab.connection.managementUrl} and ${lab.connection.brokerUrl}.`);
      void lab.ended.then(() => this.noticeEnd(lab));
    });
    this.starting = { done, cancel };
    await done.finally(() => (this.starting = undefined));
    await vscode.commands.executeCommand('queuescope.brokers.focus');
    void inform(`The lab is running. Open orders to read messages, or ${labs[kind].deadLetters} to see what failed.`);
  }

  private async noticeEnd(lab: Lab): Promise<void> {
    if (this.lab !== lab) return;
    this.show(undefined);
    if (await warn("The lab's broker has stopped.", 'Start Lab'))
      await vscode.commands.executeCommand(`queuescope.${labs[this.kind].command}`);
  }

  private show(lab: Lab | undefined): void {
    this.lab = lab;
    this.workbench.engine.registry.setLab(lab?.connection);
    void vscode.commands.executeCommand('setContext', 'queuescope.labRunning', lab !== undefined);
  }
}

export function register(workbench: Workbench): vscode.Disposable {
  addWalkthrough(workbench);
  const lab = new LabCommands(workbench);
  const command = (name: CommandName, run: () => Promise<void>): vscode.Disposable =>
    vscode.commands.registerCommand(`queuescope.${name}`, () =>
      run().catch((error: unknown) => {
        workbench.log.warn(`${name}: ${toQueuescopeError(error).message}`);
        void showError(error);
      }),
    );
  return vscode.Disposable.from(
    ...labKinds.map((kind) => command(labs[kind].command, () => lab.start(kind))),
    command('stopLab', () => lab.stop()),
    command('resetLab', () => lab.reset()),
    command('copyLabLogin', () => lab.copyLogin()),
    { dispose: () => void lab.stop().catch(() => undefined) },
  );
}
