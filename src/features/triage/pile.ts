import type { Kind } from './kinds';
import { TraitTable } from './traitTable';
import type { Fate, Findings } from './triaging';

/** All that a scan has found so far. A message is known by its place in these lists. */
export class Pile {
  readonly kinds: Kind[] = [];
  readonly fates: Fate[] = [];
  readonly traits = new TraitTable();
  readonly keys: string[] = [];
  readonly kindOf: number[] = [];
  readonly fateOf: number[] = [];
  readonly sent: number[] = [];
  readonly failed: number[] = [];

  add(found: Findings): void {
    for (const [number, kind] of found.kinds) this.kinds[number] = kind;
    this.fates.push(...found.fates);
    this.traits.add(found.traits);
    for (const key of found.keys) this.keys.push(key);
    for (const list of ['kindOf', 'fateOf', 'sent', 'failed'] as const)
      for (const each of found[list]) this[list].push(each);
  }
}
