import { invalid, isKind, notPermitted, QueuescopeError, settle } from '../../base/errors';
import { listOf } from '../../base/text';
import { textIn, type Native } from '../native';
import type { SempPath, Semp } from './semp';

/** The one message VPN of a connection, and what the login may do in it. */
export interface Vpn {
  semp: Semp;
  name: string;
  path: SempPath;
  /** `null` where the broker does not tell. */
  accessLevel: string | null;
  /** "2.39". */
  sempVersion: string;
}

export function accessProblem({ accessLevel, name }: Vpn): QueuescopeError | null {
  if (accessLevel !== 'read-only' && accessLevel !== 'none') return null;
  return notPermitted(
    `This login is not permitted to change anything in the message VPN ${name}: it needs read-write access.`,
  );
}

/** A version that cannot be parsed counts as recent, and the broker then refuses what it lacks. */
export function versionProblem({ sempVersion }: Vpn, what: string, minor: number): string | null {
  const given = Number(/^2\.(\d+)/.exec(sempVersion)?.[1] ?? Infinity);
  return given >= minor ? null : `${what} needs SEMP 2.${minor}, and this broker has ${sempVersion}.`;
}

export const fetchProblem = (vpn: Vpn) => accessProblem(vpn) ?? versionProblem(vpn, 'Copying a message', 29);

function namesOf(rows: readonly Native[]): string[] {
  return rows.flatMap((row) => textIn(row, 'msgVpnName') ?? []).filter((name) => !name.startsWith('#'));
}

async function onlyVpn(semp: Semp, signal: AbortSignal): Promise<string> {
  const names = namesOf(await semp.all(['msgVpns'], signal));
  const [only, second] = names;
  if (only === undefined) throw notPermitted('This login may not see any message VPN.');
  if (second === undefined) return only;
  throw invalid(`This broker has several message VPNs: ${listOf(names, 10)}.`, 'Name one as "vpn" in the connection.');
}

export async function openVpn(
  semp: Semp,
  given: string | undefined,
  sempVersion: string,
  signal: AbortSignal,
): Promise<Vpn> {
  const name = given ?? (await onlyVpn(semp, signal));
  const granted = await settle(semp.all(['about', 'user', 'msgVpns'], signal));
  const own = granted.ok ? granted.value.find((row) => row.msgVpnName === name) : undefined;
  return { semp, name, path: ['msgVpns', name], accessLevel: textIn(own, 'accessLevel'), sempVersion };
}

export async function readVpn({ semp, name, path }: Vpn, signal: AbortSignal, select?: string): Promise<Native> {
  try {
    return await semp.one(path, signal, select);
  } catch (cause) {
    if (!isKind(cause, 'not-found')) throw cause;
    const all = await settle(semp.all(['msgVpns'], signal));
    const names = all.ok ? namesOf(all.value) : [];
    throw new QueuescopeError('broker', `The message VPN ${name} does not exist on this broker.`, {
      nextStep: `Check "vpn" in the connection.${names.length > 0 ? ` This login sees ${listOf(names, 10)}.` : ''}`,
      cause,
    });
  }
}
