import type { Queue } from '../../model/topology';
import type { Unavailable } from '../../model/capabilities/unavailable';
import { notPermitted } from '../../base/errors';
import { numberIn } from '../native';
import { hasSemp, type Vpn } from './vpn';

/** Why a write cannot be made, from what is already known. */

export function accessProblem({ accessLevel, name }: Vpn): Unavailable | null {
  if (accessLevel !== 'read-only' && accessLevel !== 'none') return null;
  return notPermitted(
    `This login is not permitted to change anything in the message VPN ${name}: it needs read-write access.`,
  );
}

export function versionProblem(vpn: Vpn, what: string, minor: number): string | null {
  return hasSemp(vpn, minor) ? null : `${what} needs SEMP 2.${minor}, and this broker has ${vpn.sempVersion}.`;
}

/** Only what management created has a configuration to change. */
export function configurationProblem(queue: Queue | undefined): string | null {
  return queue?.temporary
    ? `The ${queue.noun} ${queue.name} is temporary, and belongs to the client that made it.`
    : null;
}

export function isPartitioned(queue: Queue | undefined): boolean {
  return (numberIn(queue?.native, 'partitionCount') ?? 0) > 0;
}
