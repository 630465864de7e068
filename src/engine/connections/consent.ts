import * as z from 'zod';
import { isLoopback } from '../../model/connection/address';
import { type Connection, addressesOf } from '../../model/connection/merge';
import { urlKeys } from '../../model/connection/urls';
import { variablesIn } from '../../model/connection/variables';
import { QueuescopeError } from '../../base/errors';
import { listOf } from '../../base/text';
import { storedState } from '../../base/storedState';
import type { Host } from '../host';
import { type DialTarget, urlsOf } from './target';

const stored = storedState('connections.consent', z.object({ allowed: z.array(z.string()) }));

interface Disclosure {
  what: string;
  hostname: string;
}

/** The user's own secrets that a connection would send off this machine, to a host that someone else may have chosen. */
function disclosures({ entry, declared, profile }: Connection, target: DialTarget, host: Host): Disclosure[] {
  const remote = urlsOf(target, ...urlKeys).filter((url) => !isLoopback(url));
  const hostnames = [...new Set(remote.map((url) => url.hostname))];
  const urls = [entry, ...(entry.nodes ?? [])].flatMap((node) => urlKeys.map((key) => node[key]));
  const written = [...urls, entry.user, entry.password, entry.amqpUser, entry.amqpPassword];
  const variables = [...new Set(written.flatMap(variablesIn))].map((name) => `the environment variable ${name}`);
  const all = variables.flatMap((what) => hostnames.map((hostname) => ({ what, hostname })));

  const personal = declared.shared && declared.personal?.entry;
  if (!personal || ![personal.password, personal.amqpPassword].some((text) => text && variablesIn(text).length === 0))
    return all;
  const chosen = addressesOf(personal, host.variables);
  const own = chosen.filter((address) => URL.canParse(address)).map((address) => new URL(address).hostname);
  const what = `the password of your personal connection "${profile.name}"`;
  return [...all, ...hostnames.filter((hostname) => !own.includes(hostname)).map((hostname) => ({ what, hostname }))];
}

/** Asks once for each variable and host. */
export async function requireConsent(
  connection: Connection,
  target: DialTarget,
  host: Host,
  interactive: boolean,
): Promise<void> {
  const allowed = () => stored.read(host.state)?.allowed ?? [];
  const keyOf = ({ what, hostname }: Disclosure) => `${hostname} ${what}`;
  const isAllowed = (each: Disclosure) =>
    allowed().includes(keyOf(each)) ||
    host.allowedHosts?.some((name) => name.toLowerCase() === each.hostname.toLowerCase());
  const open = disclosures(connection, target, host).filter((each) => !isAllowed(each));
  if (open.length === 0) return;

  const all = (key: keyof Disclosure) => listOf([...new Set(open.map((each) => each[key]))], Infinity);
  const sending = `${all('what')} to ${all('hostname')}`;
  const detail = `The connection "${target.name}" asks for this. Allow it only if you trust that host with the value.`;
  if (!interactive || !(await host.prompts.allow(`Send ${sending}?`, detail))) {
    throw new QueuescopeError('login', `"${target.name}" needs your consent to send ${sending}.`, {
      nextStep: 'Use Sign In to give it.',
      hosts: [...new Set(open.map(({ hostname }) => hostname))],
    });
  }
  await stored.write(host.state, { allowed: [...allowed(), ...open.map(keyOf)] });
}
