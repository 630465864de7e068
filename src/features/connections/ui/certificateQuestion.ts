import * as vscode from 'vscode';
import { cancelled } from '../../../base/errors';
import { pathWithin } from '../../../base/paths';
import { type Choice, pick } from '../../../workbench/prompts/ask';
import { askOptional } from './questions';

const stores = ['jks', 'p12', 'pfx', 'pkcs12', 'keystore', 'ks'];

export const certificateFiles = {
  ca: {
    label: 'CA certificate or trust store',
    prompt: "The path of a private authority's certificate (PEM or DER), or of a trust store (JKS or PKCS#12).",
    extensions: ['pem', 'crt', 'cer', 'der', ...stores, 'truststore', 'ts'],
  },
  pfx: {
    label: 'Client key store',
    prompt: 'The path of a JKS or PKCS#12 store with your certificate and its key.',
    extensions: stores,
  },
};

/** Resolves to the path as a connection gives it: from `folder` where the file lies in there. */
export async function askCertificateFile(
  title: string,
  key: keyof typeof certificateFiles,
  value: string | undefined,
  folder: string | undefined,
): Promise<string | undefined> {
  const { label, prompt, extensions } = certificateFiles[key];
  const ways: Choice<'browse' | 'type'>[] = [
    { label: 'Choose a file…', icon: 'folder-opened', value: 'browse' },
    { label: 'Type or clear the path…', icon: 'edit', description: value, value: 'type' },
  ];
  if ((await pick(ways, { title, placeholder: prompt })) === 'type') return askOptional(title, prompt, value);
  const [file] =
    (await vscode.window.showOpenDialog({
      title,
      defaultUri: folder === undefined ? undefined : vscode.Uri.file(folder),
      // The JDK's own trust store, cacerts, has no extension.
      filters: { [label]: extensions, 'All files': ['*'] },
    })) ?? [];
  if (!file) throw cancelled();
  return (folder && pathWithin(folder, file.fsPath)) ?? file.fsPath;
}
