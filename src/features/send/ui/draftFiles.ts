import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

export const draftScheme = 'queuescope-draft';

/** Files that can be edited and saved, and live in memory alone. */
export class DraftFiles implements vscode.FileSystemProvider {
  private readonly files = new Map<string, { path: string; bytes: Uint8Array; mtime: number; fixed: boolean }>();
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  add(name: string, text: string, { fixed = false } = {}): vscode.Uri {
    const authority = randomUUID();
    const path = `/${name}`;
    this.files.set(authority, { path, bytes: Buffer.from(text), mtime: Date.now(), fixed });
    return vscode.Uri.from({ scheme: draftScheme, authority, path });
  }

  has(uri: vscode.Uri): boolean {
    return this.files.has(uri.authority);
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { bytes, mtime, fixed } = this.fileAt(uri);
    const permissions = fixed ? vscode.FilePermission.Readonly : undefined;
    return { type: vscode.FileType.File, ctime: mtime, mtime, size: bytes.length, permissions };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.fileAt(uri).bytes;
  }

  writeFile(uri: vscode.Uri, bytes: Uint8Array): void {
    Object.assign(this.fileAt(uri), { bytes, mtime: Date.now() });
  }

  delete(uri: vscode.Uri): void {
    this.files.delete(uri.authority);
  }

  watch(): vscode.Disposable {
    return new vscode.Disposable(() => undefined);
  }

  readDirectory(): [] {
    return [];
  }

  createDirectory(): void {}

  rename(uri: vscode.Uri): void {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  private fileAt(uri: vscode.Uri) {
    const file = this.files.get(uri.authority);
    if (file?.path === uri.path) return file;
    throw vscode.FileSystemError.FileNotFound(uri);
  }
}
