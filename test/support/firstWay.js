/**
 * Tries each of `ways`, a map from its name to a function, and gives the first result.
 * A way that throws or gives nothing has failed. Where all do, the error names each with its cause, and then `advice`.
 */
export async function firstWay(what, ways, advice) {
  const causes = [];
  for (const [name, way] of Object.entries(ways)) {
    try {
      const found = await way();
      if (found) return found;
      causes.push(`${name}: none found`);
    } catch (error) {
      // @vscode/test-electron throws strings, and a refusal at several addresses has a code and no message.
      causes.push(`${name}: ${error.message || error.code || error}`);
    }
  }
  throw new Error([`Could not get ${what}.`, ...causes.map((cause) => `  - ${cause}`), advice].join('\n'));
}
