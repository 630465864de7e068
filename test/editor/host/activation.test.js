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

  it('reaches the shared brokers', async () => {
    const broker = await sharedBroker('2.57');
    const queue = await broker.newQueue('host');
    await broker.send(queue, 'hello');
    assert.equal(await broker.count(queue), 1);
  });
});
