import { type Policy, policies } from './profile';
import type { EnvironmentEntry } from './schema';
import { nearest } from '../../base/suggest';

export interface Environment extends EnvironmentEntry {
  name: string;
  /** The mistake that disables the environment's connections. */
  fault?: string;
}

export interface EnvironmentRules {
  policy: Policy;
  requireChangeReference: boolean;
  production: boolean;
  fault?: string;
}

const productionNames = ['production', 'prod'];
const same = (a: string, b: string) => a.trim().toLowerCase() === b.trim().toLowerCase();

export function strictest(all: readonly Policy[]): Policy {
  return policies.findLast((policy) => all.includes(policy)) ?? 'open';
}

/** The declared environment that an undeclared name is probably a misspelling of. */
export function likelyEnvironment(
  name: string,
  declared: readonly Environment[],
  usual = productionNames,
): string | undefined {
  if (declared.some((environment) => same(environment.name, name))) return undefined;
  // test1 and test2 are two environments, not a typo.
  const numbered = (other: string) => same(other.replace(/\d/g, ''), name.replace(/\d/g, ''));
  const others = [...declared.map((each) => each.name).filter((other) => !numbered(other)), ...usual];
  return nearest(
    name,
    others.filter((other) => !same(other, name)),
  );
}

/**
 * What a table says about a name, and about the name that it may be a misspelling of. `defaults` is false for a table
 * that only adds to another, so that its silence restricts nothing.
 */
export function environmentRules(
  name: string,
  declared: readonly Environment[],
  defaults: boolean,
): EnvironmentRules[] {
  const likely = likelyEnvironment(name, declared, defaults ? productionNames : []);
  return [name, ...(likely ? [likely] : [])].flatMap((each) => {
    const production = productionNames.some((other) => same(other, each));
    const guarded = production && defaults;
    const entries = declared.filter((environment) => same(environment.name, each));
    return (entries.length > 0 ? entries : [{ name: each }]).map((entry: Environment) => ({
      policy: entry.policy ?? (guarded ? 'guarded' : 'open'),
      requireChangeReference: entry.requireChangeReference ?? guarded,
      production,
      fault: entry.fault,
    }));
  });
}
