import { setImmediate as nextTurn } from 'node:timers/promises';

type Loaded<Loads> = { -readonly [At in keyof Loads]: Loads[At] extends () => Promise<infer Module> ? Module : never };

/** In the bundle, `import()` reads and runs a module at once. This yields to the event loop after each. */
export async function loadInTurn<const Loads extends readonly (() => Promise<unknown>)[]>(
  loads: Loads,
): Promise<Loaded<Loads>> {
  const modules = [];
  for (const load of loads) {
    modules.push(await load());
    await nextTurn();
  }
  return modules as Loaded<Loads>;
}
