/** ".120" for 120,000,000 nanoseconds: none, three, six or nine digits. */
export function fractionText(nanoseconds: number): string {
  return nanoseconds
    ? `.${String(nanoseconds)
        .padStart(9, '0')
        .replace(/(000)+$/, '')}`
    : '';
}

/** ISO 8601 in UTC with every digit, or `undefined` outside the years 0 to 9999. */
export function instantText(seconds: number, nanoseconds: number): string | undefined {
  if (seconds < -62167219200 || seconds >= 253402300800 || nanoseconds < 0 || nanoseconds >= 1e9) return undefined;
  return `${new Date(seconds * 1000).toISOString().slice(0, 19)}${fractionText(nanoseconds)}Z`;
}
