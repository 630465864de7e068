/**
 * Carries refs from one process to the next. What a ref stands for is unmasked content, so each is encrypted with the
 * ref itself: the files tell nothing to one who was not given it.
 */
import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { tryTo } from '../../base/errors';
import { mkdir, readFile, rm, writeFile } from '../../base/patientFiles';
import { ifAbsent, namesIn } from '../../base/storage';
import type { ReadSide } from '../readSide';
import { refLifetimeMs, type FailureTarget, type RefTarget } from './refs';

type Parts = Pick<ReadSide, 'host' | 'refs'>;

/** One call's refs, by the hash of each. */
interface KeptFile {
  version: 1;
  sealed: Map<string, { iv: Buffer; tag: Buffer; bytes: Buffer }>;
}

const cipher = 'aes-256-gcm';
const hashOf = (purpose: 'name' | 'key', ref: string) => createHash('sha256').update(`${purpose} ${ref}`).digest();
const nameOf = (ref: string) => hashOf('name', ref).toString('base64');

/** Newest first. A file is named for the time at which it expires, and is removed here after that. */
async function liveFiles(folder: string): Promise<string[]> {
  const names = (await namesIn(folder)).sort().reverse();
  const isLive = (name: string) => parseInt(name, 10) > Date.now();
  for (const name of names) if (!isLive(name)) await rm(join(folder, name), { force: true });
  return names.filter(isLive).map((name) => join(folder, name));
}

/** Every `ref`, `refs` and id of a failure in a command's arguments or result. */
export function refsIn(value: unknown, handles = ['ref', 'refs', 'failure']): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]: [string, unknown]) =>
    handles.includes(key)
      ? [inner].flat().filter((ref) => typeof ref === 'string')
      : refsIn(inner, key === 'failures' ? ['id'] : handles),
  );
}

export async function keepRefs({ host, refs }: Parts, given: readonly string[]): Promise<void> {
  const file: KeptFile = { version: 1, sealed: new Map() };
  for (const ref of given) {
    const refTarget = refs.peek(ref) ?? refs.peekFailure(ref);
    if (!refTarget) continue;
    const iv = randomBytes(12);
    const sealing = createCipheriv(cipher, hashOf('key', ref), iv);
    const bytes = Buffer.concat([sealing.update(serialize(refTarget)), sealing.final()]);
    file.sealed.set(nameOf(ref), { iv, bytes, tag: sealing.getAuthTag() });
  }
  if (file.sealed.size === 0) return;
  const folder = join(host.storage, 'refs');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await liveFiles(folder);
  const name = `${Date.now() + refLifetimeMs}-${randomBytes(4).toString('hex')}`;
  await writeFile(join(folder, name), serialize(file), { mode: 0o600 });
}

/** One that is not found stays unknown, and is refused where it is used. */
export async function recallRefs({ host, refs }: Parts, given: readonly string[]): Promise<void> {
  const wanted = new Map(given.map((ref) => [nameOf(ref), ref]));
  for (const path of wanted.size > 0 ? await liveFiles(join(host.storage, 'refs')) : []) {
    const bytes = await readFile(path).catch(ifAbsent(undefined));
    const file = bytes && tryTo(() => deserialize(bytes) as KeptFile);
    for (const [name, ref] of file?.version === 1 ? wanted : []) {
      const sealed = file?.sealed.get(name);
      if (!sealed) continue;
      const opening = createDecipheriv(cipher, hashOf('key', ref), sealed.iv).setAuthTag(sealed.tag);
      const target = deserialize(Buffer.concat([opening.update(sealed.bytes), opening.final()])) as
        RefTarget | FailureTarget;
      if ('members' in target) refs.issueFailure(target, ref);
      else refs.adopt(ref, target);
      wanted.delete(name);
    }
    if (wanted.size === 0) return;
  }
}
