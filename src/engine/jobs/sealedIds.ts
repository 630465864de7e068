import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { link, readFile, writeFile } from '../../base/patientFiles';
import type { ItemIdentity } from '../../model/job';
import { hasCode, withDraft, ifAbsent } from '../../base/storage';

const cipher = 'aes-256-gcm';
const [keyBytes, nonceBytes, tagBytes] = [32, 12, 16];

/**
 * A broker's id for a message can be one that its producer chose, and so a masked value. Reconcile, restore and a
 * scheduled job need it all the same, so a journal holds it encrypted, under a key that no job's folder has.
 */
export class SealedIds {
  constructor(private readonly keyFile: string) {}

  async seal(items: ItemIdentity[]): Promise<ItemIdentity[]> {
    if (!items.some(({ brokerIdMasked }) => brokerIdMasked)) return items;
    const key = (await this.key()) ?? (await this.createKey());
    return items.map(({ brokerId, brokerIdMasked, ...item }) => {
      if (!brokerIdMasked || brokerId === undefined) return { ...item, brokerId };
      const nonce = randomBytes(nonceBytes);
      const sealing = createCipheriv(cipher, key, nonce);
      const sealed = Buffer.concat([nonce, sealing.update(brokerId, 'utf16le'), sealing.final(), sealing.getAuthTag()]);
      return { ...item, sealedId: sealed.toString('base64') };
    });
  }

  /** Where the key is lost, such an item has no broker id, and nothing is concluded about it. */
  async open(items: ItemIdentity[]): Promise<ItemIdentity[]> {
    const key = items.some(({ sealedId }) => sealedId) && (await this.key());
    if (!key) return items;
    return items.map(({ sealedId, ...item }) =>
      sealedId === undefined ? item : { ...item, brokerId: decrypt(sealedId, key), brokerIdMasked: true },
    );
  }

  private key(): Promise<Buffer | undefined> {
    return readFile(this.keyFile).catch(ifAbsent(undefined));
  }

  /** A link cannot replace a file, so of two windows that make a key at once, both use the first one's. */
  private async createKey(): Promise<Buffer> {
    await withDraft(this.keyFile, async (draft) => {
      await writeFile(draft, randomBytes(keyBytes), { mode: 0o600, flush: true });
      await link(draft, this.keyFile);
    }).catch((error: Error) => hasCode(error, 'EEXIST') || Promise.reject(error));
    return readFile(this.keyFile);
  }
}

function decrypt(sealedId: string, key: Buffer): string | undefined {
  const sealed = Buffer.from(sealedId, 'base64');
  try {
    const opening = createDecipheriv(cipher, key, sealed.subarray(0, nonceBytes));
    opening.setAuthTag(sealed.subarray(-tagBytes));
    return Buffer.concat([opening.update(sealed.subarray(nonceBytes, -tagBytes)), opening.final()]).toString('utf16le');
  } catch {
    return undefined;
  }
}
