import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Connection, NodeAddress } from '../../model/connection/merge';
import { type UrlKey, normalUrl, urlProblem } from '../../model/connection/urls';
import { type Variables, expand, variablesIn } from '../../model/connection/variables';
import { invalid } from '../../base/errors';
import { passphraseKeys, type TlsFiles } from '../../base/tlsFiles';

/** A connection's entry with its variables expanded and its paths made absolute. */
export interface DialTarget {
  name: string;
  nodes: NodeAddress[];
  user?: string;
  password?: string;
  amqpUser?: string;
  amqpPassword?: string;
  tls: TlsFiles;
  configFile?: string;
}

export function targetOf({ profile, entry, nodes }: Connection, variables: Variables): DialTarget {
  const text = (written: string | undefined) => {
    const unset = variablesIn(written).find((name) => variables[name] === undefined);
    if (unset === undefined) return written && expand(written, variables);
    throw invalid(
      `"${profile.name}" uses the environment variable ${unset}, which is not set.`,
      'Set it, and start this program again from there.',
    );
  };
  const url = (key: UrlKey, written: string | undefined) => {
    const address = text(written)?.trim();
    const problem = address === undefined ? undefined : urlProblem(key, address);
    if (problem)
      throw invalid(`In "${profile.name}", ${written?.replace(/[?;].*/, '')} gives no usable address.`, problem);
    return address && normalUrl(key, address);
  };
  // A shared file is written on one platform and read on all.
  const path = (written: string | undefined) =>
    written &&
    resolve(
      profile.folder?.path ?? homedir(),
      written
        .replaceAll('\\', '/')
        .replace(/^~(?=\/)/, homedir)
        .replace(/^\$\{workspaceFolder\}/, '.'),
    );
  const { ca, cert, key, pfx, alias } = entry.tls ?? {};
  const passphrases = Object.fromEntries(passphraseKeys.map((each) => [each, text(entry.tls?.[each])]));
  return {
    name: profile.name,
    nodes: nodes.map((node) => ({
      ...node,
      managementUrl: url('managementUrl', node.managementUrl),
      amqpUrl: url('amqpUrl', node.amqpUrl),
      brokerUrl: url('brokerUrl', node.brokerUrl),
    })),
    // A token has no user, so none is asked for.
    user: text(entry.user) ?? (entry.auth === 'bearer' ? 'token' : undefined),
    password: text(entry.password),
    amqpUser: text(entry.amqpUser),
    amqpPassword: text(entry.amqpPassword),
    tls: { ca: path(ca), cert: path(cert), key: path(key), pfx: path(pfx), alias, ...passphrases },
    configFile: path(entry.configFile),
  };
}

export function urlsOf({ nodes }: DialTarget, ...keys: UrlKey[]): URL[] {
  return nodes.flatMap((node) => keys.flatMap((key) => (node[key] ? [new URL(node[key])] : [])));
}
