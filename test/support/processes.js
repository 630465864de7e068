import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** What other users can see of a process's command line, or '' once it has ended. A small Linux has no `ps`. */
export function commandLineOf(pid) {
  if (process.platform !== 'linux') {
    const { stdout, error } = spawnSync('ps', ['-ww', '-o', 'stat=,args=', '-p', String(pid)], { encoding: 'utf8' });
    if (error) throw error;
    return /^\s*[^Z\s]\S* +(.*)/.exec(stdout)?.[1] ?? '';
  }
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return '';
    throw error;
  }
}
