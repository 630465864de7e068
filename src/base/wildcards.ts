/**
 * Matches a pattern's parts against all of a name's parts. The part `any` matches zero or more of them, and every other
 * part matches one that it `fits`. Runs in O(pattern × name).
 */
export function covers(
  pattern: readonly string[],
  name: readonly string[],
  any: string,
  fits: (wanted: string, given: string) => boolean,
): boolean {
  let [p, n, lastAny, resume] = [0, 0, -1, 0];
  for (let given; (given = name[n]) !== undefined;) {
    const wanted = pattern[p];
    if (wanted === any) [lastAny, resume] = [p++, n];
    else if (wanted !== undefined && fits(wanted, given)) [p, n] = [p + 1, n + 1];
    else if (lastAny >= 0) [p, n] = [lastAny + 1, ++resume];
    else return false;
  }
  return pattern.slice(p).every((part) => part === any);
}

/** `*` stands for any run of characters and `?` for one. */
export function matchesGlob(glob: string, name: string): boolean {
  return covers([...glob], [...name], '*', (wanted, given) => wanted === '?' || wanted === given);
}
