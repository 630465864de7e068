import { QueuescopeError } from '../../base/errors';
import { identityIn, Locked, type PassphraseKey, type TlsFiles, trustedIn } from '../../base/tlsFiles';

export interface PassphraseSource {
  saved(key: PassphraseKey): Promise<string | undefined>;
  ask(what: string): Promise<string>;
  save(key: PassphraseKey, passphrase: string): Promise<void>;
}

/** Other faults of these files are left to the transport, which explains them. */
async function firstLock(files: TlsFiles): Promise<Locked | undefined> {
  try {
    await trustedIn(files);
    await identityIn(files);
    return undefined;
  } catch (error) {
    return error instanceof Locked ? error : undefined;
  }
}

/** Adds the passphrases that the files need and the entry leaves out. Only one that opens its file is saved. */
export async function withPassphrases(files: TlsFiles, source: PassphraseSource): Promise<TlsFiles> {
  const lock = await firstLock(files);
  if (!lock || files[lock.key] !== undefined) return files;
  const { key, what } = lock;
  const opens = async (passphrase: string) => (await firstLock({ ...files, [key]: passphrase }))?.key !== key;
  let passphrase = await source.saved(key);
  if (passphrase === undefined || !(await opens(passphrase))) {
    passphrase = await source.ask(what);
    if (!(await opens(passphrase)))
      throw new QueuescopeError('login', `That passphrase does not open ${what}.`, 'Use Sign In to try again.');
    await source.save(key, passphrase);
  }
  return withPassphrases({ ...files, [key]: passphrase }, source);
}
