import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { sharedBroker } from '../../support/brokers.js';

describe('in the extension host', () => {
  it('registers every command that the manifest declares', async () => {
    const extension = vscode.extensions.getExtension('queuescope.queuescope');
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    const declared = extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.deepEqual(
      declared.filter((command) => !registered.includes(command)),
      [],
    );
  });

  it('has a stub for every command of the product, and keeps them all once it has loaded', async () => {
    const { activationEvents, contributes } = vscode.extensions.getExtension('queuescope.queuescope').packageJSON;
    const stubs = new Set([
      ...contributes.commands.map(({ command }) => command),
      ...activationEvents.flatMap((event) => /^onCommand:(.*)/.exec(event)?.[1] ?? []),
    ]);
    await vscode.commands.executeCommand('queuescope.reloadConnections');
    const ofViews = /^queuescope\.(found|brokers|jobs)\./;
    const registered = (await vscode.commands.getCommands()).filter(
      (id) => id.startsWith('queuescope.') && !ofViews.test(id),
    );
    assert.deepEqual(registered.sort(), [...stubs].sort());
  });

  it('reaches the shared brokers', async () => {
    const broker = await sharedBroker('2.57');
    const queue = await broker.newQueue('host');
    await broker.send(queue, 'hello');
    assert.equal(await broker.count(queue), 1);
  });
});
