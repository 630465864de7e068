import * as vscode from 'vscode';
import { ConfigFiles } from '../discovery/configFiles';
import { Discovery } from '../discovery/discovery';
import { SourceFiles } from '../usages/sourceFiles';
import { UsageFinder } from '../usages/usageFinder';
import { FoundBrokers } from './foundBrokers';
import { EditorFiles } from './workspaceFiles';
import type { Workbench } from '../../../workbench/workbench';
import { addFindUsages } from './findUsages';
import { sharedLensConnection } from '../../../workbench/lensConnection';
import { sharedConnectionCommands } from '../../connections/ui';
import { SourceLenses } from './sourceLenses';
import { registerLensStatus } from './statusBar';
import { addLinks } from './links';

/** The broker beside the code. Nothing here reads a file or asks a broker until something is shown. */
export function register(workbench: Workbench): vscode.Disposable {
  const { commands, panels, engine, tree, log } = workbench;
  const files = new EditorFiles();
  const configs = new ConfigFiles(files, log);
  const sources = new SourceFiles(files);
  const discovery = new Discovery(configs, files, engine.registry, log, sources);
  const found = new FoundBrokers(discovery);
  const finder = new UsageFinder(sources, configs);
  const connection = workbench.get(sharedLensConnection);

  const connections = workbench.get(sharedConnectionCommands);
  connections.offers = () => found.choices();
  commands.add('connectToFound', (call) => connections.add(call, () => found.chosen(call)));
  workbench.stubs.treeView('queuescope.found', found);
  addLinks(workbench);
  addFindUsages(workbench, finder);
  panels.addActions((slot, page) => {
    const subject =
      slot.at === 'queue' ? { queue: slot.queue.name } : slot.at === 'address' && { address: slot.address.name };
    if (!subject) return { actions: [] };
    return {
      actions: [
        page.command({ label: 'Find Usages', icon: 'references', look: 'menu' }, 'findUsages', subject),
        page.command({ label: 'Copy Link', icon: 'link', look: 'menu' }, 'copyLink', subject),
      ],
    };
  });

  const lookAgain = () => {
    if (tree.visible && engine.registry.list().length === 0) void found.refresh();
  };
  lookAgain();
  return vscode.Disposable.from(
    files,
    vscode.workspace.onDidGrantWorkspaceTrust(lookAgain),
    tree.onDidChangeVisibility(lookAgain),
    discovery.onDidChange(lookAgain),
    engine.registry.onDidChange(lookAgain),
    new SourceLenses(finder, connection, engine.registry),
    registerLensStatus(workbench, connection),
  );
}
