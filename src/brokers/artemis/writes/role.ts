import type { Management, Resource } from '../management';

const lifetimeMs = 60_000;
const answers = new WeakMap<Management, Map<string, { allowed: boolean; expires: number }>>();

/** Why the user's role cannot run an operation, or `null` where it can or the broker cannot say beforehand. */
export async function roleProblem(
  management: Management,
  resource: Resource,
  signature: string,
  signal: AbortSignal,
): Promise<string | null> {
  const known = answers.get(management) ?? new Map<string, { allowed: boolean; expires: number }>();
  answers.set(management, known);
  const operation = signature.replace(/\(.*/, '');
  const key = JSON.stringify([resource, operation]);
  let answer = known.get(key);
  if (!answer || answer.expires < Date.now()) {
    const allowed = (await management.mayCall(resource, [signature], signal))?.[0] ?? true;
    if (known.size > 1000) known.clear();
    known.set(key, (answer = { allowed, expires: Date.now() + lifetimeMs }));
  }
  return answer.allowed
    ? null
    : `This is not permitted to your user on the broker, whose role may not call ${operation}.`;
}
