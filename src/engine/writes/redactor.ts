import type { ConnectionProfile } from '../../model/connection/profile';
import { createMasker, orMask, type Masker } from '../../model/masking/masker';
import { mask } from '../../model/masking/structure';
import { groupsOf, inSlices } from '../../base/yielding';
import type { Plan, PlannedItem } from './action';

/** Masks what a write leaves in its report, journal and audit entries, whatever the user may see on screen. */
export class JobRedactor {
  private readonly masker: Masker;

  constructor({ masking }: Pick<ConnectionProfile, 'masking'>) {
    this.masker = createMasker(masking);
  }

  /** Never throws, since the text describes something that has already happened. */
  readonly text = (text: string): string => orMask(() => this.masker.text(text));

  async items({ items }: Plan, signal: AbortSignal): Promise<Plan['items']> {
    if (items === null || typeof items === 'number') return items;
    return inSlices(groupsOf(items, 1000), (some) => some.map((item) => this.item(item)), signal);
  }

  /** It may name a single message by its broker id. */
  chosen({ chosen, items }: Plan): string | null {
    if (!chosen) return chosen ?? null;
    const id = typeof items === 'number' ? undefined : items?.[0]?.brokerId;
    return this.text(id ? chosen.replaceAll(id, () => this.masker.brokerId(id)) : chosen);
  }

  private item(item: PlannedItem): PlannedItem {
    const messageId = item.messageId && this.masker.messageId(item.messageId);
    const brokerIdMasked = item.brokerId !== undefined && this.masker.brokerId(item.brokerId) === mask;
    if (messageId === item.messageId && !brokerIdMasked) return item;
    return { ...item, messageId, ...(brokerIdMasked && { brokerIdMasked }) };
  }
}
