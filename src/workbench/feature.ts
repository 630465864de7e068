import type * as vscode from 'vscode';
import type { Engine } from '../engine/engine';
import type { Log } from '../engine/host';
import type { Commands } from './commands/commands';
import type { BodyTabs } from '../features/bodies/ui/bodyTabs';
import type { Panels } from './panels/panels';
import type { BrokerTree } from './tree/brokerTree';

/** What every feature's screens are built on. */
export interface Ui {
  context: vscode.ExtensionContext;
  engine: Engine;
  panels: Panels;
  commands: Commands;
  tabs: BodyTabs;
  tree: BrokerTree;
  log: Log;
}
