import { createContext, Script } from 'node:vm';

const script = new Script('work()');
let context: { work?: () => unknown } | undefined;

/**
 * Gives `undefined` where `work` had to be stopped. Only the engine can stop a regular expression that backtracks
 * without end, and a script's time-out makes it. Each call starts a watchdog thread, which costs about 0.1 ms.
 */
export function withinTime<T>(ms: number, work: () => T): T | undefined {
  context ??= createContext();
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.ceil(ms) }) as T;
  } catch (error) {
    if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}

/** Starts a clock of the milliseconds that this process has computed for, which stands still while others have the CPU. */
export function stopwatch(): () => number {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  return () => {
    const { user, system } = process.cpuUsage(cpu);
    return Math.min(performance.now() - start, (user + system) / 1000);
  };
}
