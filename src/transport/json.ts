import { parse } from 'lossless-json';

/** The shortest whole numbers that a double cannot hold have 16 digits. */
const longNumber = /(?:^|[\s:,[])-?\d{16}/;

function readNumber(text: string): number | bigint {
  const value = Number(text);
  return Number.isSafeInteger(value) || !/^-?\d+$/.test(text) ? value : BigInt(text);
}

/** As `JSON.parse`, but a whole number that a double cannot hold comes back as a bigint. Throws a SyntaxError. */
export function parseJson(text: string): unknown {
  if (!longNumber.test(text)) return JSON.parse(text);
  return parse(text, null, { parseNumber: readNumber, onDuplicateKey: ({ newValue }) => newValue });
}
