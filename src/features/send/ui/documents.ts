/** What lenses, completions and Problems know of an open message file. */
import * as vscode from 'vscode';
import { outlineOf, type Outline, type JsonRange } from '../files/outline';
import type { FileDestination } from '../files/fileProblems';
import { plainTopology } from '../../../model/routing/sendRoutes';
import { unmasked } from '../../../engine/reads/shownFilters';
import type { Snapshot } from '../../../engine/reads/snapshots';
import type { LensConnection } from '../../../workbench/lensConnection';

export const typingPauseMs = 250;

export function holdsLines({ uri }: vscode.TextDocument): boolean {
  return uri.path.endsWith('.jsonl');
}

const outlines = new WeakMap<vscode.TextDocument, { version: number; outline: Outline }>();

export function outlineFor(document: vscode.TextDocument): Outline {
  const known = outlines.get(document);
  if (known?.version === document.version) return known.outline;
  const outline = outlineOf(document.getText(), holdsLines(document));
  outlines.set(document, { version: document.version, outline });
  return outline;
}

export function rangeOf(document: vscode.TextDocument, { offset, length }: JsonRange): vscode.Range {
  return new vscode.Range(document.positionAt(offset), document.positionAt(offset + length));
}

const topologies = new WeakMap<Snapshot, FileDestination['topology']>();

/** The chosen connection as the shared snapshot has it. One that is stale or lacks a list proves nothing missing. */
export function destinationOf(connection: LensConnection): FileDestination | undefined {
  const { profile } = connection;
  const { snapshot, error } = connection.peek();
  if (!profile || !snapshot || error || !snapshot.addresses.ok || !snapshot.diverts.ok) return undefined;
  const addresses = snapshot.has.addresses ? snapshot.addresses.value : undefined;
  const topology =
    topologies.get(snapshot) ??
    plainTopology(snapshot.queues.map(unmasked), { addresses, diverts: snapshot.diverts.value.map(unmasked) });
  topologies.set(snapshot, topology);
  return { name: profile.name, topology };
}
