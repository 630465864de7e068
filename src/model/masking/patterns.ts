/** From a start up to, and not including, an end. */
export type SecretRange = [start: number, end: number];

/** Each finder reads every character a bounded number of times, whatever the text. */
export function builtInSpans(text: string): SecretRange[] {
  return [...cardNumbers(text), ...emailAddresses(text), ...tokens(text)];
}

export function* matches(text: string, pattern: RegExp): Generator<SecretRange> {
  for (const { index, 0: found } of text.matchAll(pattern)) if (found) yield [index, index + found.length];
}

/** A longer run of digits is a card by itself or no part of one, such as the time in an id that a JMS client made. */
const longestGroup = 12;

/** Tries every run of whole digit groups, so that a card is found beside other numbers too. */
function* cardNumbers(text: string): Generator<SecretRange> {
  for (const { index: start } of text.matchAll(/(?<!\d)[1-9]\d{3}/g)) {
    let digits = '';
    for (let at = start, group = start; digits.length <= 19; at++) {
      if (isDigit(text, at)) {
        digits += text.charAt(at);
        continue;
      }
      const isLong = at - group > longestGroup;
      if (isLong && group > start) break;
      if (isCard(digits) && !isInUuid(text, start, at)) yield [start, at];
      if (isLong) break;
      group = at + 1;
      if (!' -.\u00a0'.includes(text.charAt(at)) || !isDigit(text, at + 1)) break;
    }
  }
}

const uuid = /[\da-f]{8}-[\da-f]{4}-[1-8][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}/i;

/** Some digits of a random UUID pass the check now and then, and a masked id could no longer be searched for. */
function isInUuid(text: string, start: number, end: number): boolean {
  return uuid.test(text.slice(Math.max(0, end - 36), start + 36));
}

function isDigit(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return code >= 0x30 && code <= 0x39;
}

function isCard(digits: string): boolean {
  // Epoch times start with 1, and one in ten passes the check. The only card numbers that start with 1 have 15 digits.
  if (digits.length < 13 || (digits.startsWith('1') && digits.length !== 15)) return false;
  let sum = 0;
  for (let at = 0; at < digits.length; at++) {
    const digit = digits.charCodeAt(digits.length - 1 - at) - 0x30;
    sum += at % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit;
  }
  return sum % 10 === 0;
}

/** Matches at the "@" and looks back from there, so that a long word is not read again from each of its letters. */
const email =
  /(?:@|%40)(?=[\p{L}\p{N}])(?<=([\p{L}\p{M}\p{N}._%+'-]{1,64})(?:@|%40))[\p{L}\p{M}\p{N}-]{1,63}(?:\.[\p{L}\p{M}\p{N}-]{1,63}){1,10}/gu;

function* emailAddresses(text: string): Generator<SecretRange> {
  for (const { index, 0: domain, 1: name = '' } of text.matchAll(email)) {
    yield [index - name.replace(/^'+/, '').length, index + domain.length];
  }
}

function* tokens(text: string): Generator<SecretRange> {
  for (const { index, 0: found, 1: token = '' } of text.matchAll(/bearer(?:[ \t]{1,20}|%20)([\w.~+/=%-]+)/gi)) {
    yield [index + found.length - token.length, index + found.length];
  }
  // The dots are checked afterwards: a pattern that could fail would start again at each "eyJ" of a long word.
  for (const [start, end] of matches(text, /eyJ[\w-]*(?:\.[\w-]+){0,4}/g)) {
    if (text.slice(start, end).includes('.')) yield [start, end];
  }
}

/** Longer than the name of an e-mail address and the first label of its domain. */
export const longestPartialAddress = 132;

/**
 * What may be the start of a secret at the end of cut text: its last groups of digits, or up to `most` characters
 * of its last word, or all of that word from where a JWT may start.
 */
export function edgeSpan(text: string, most: number): SecretRange {
  let word = text.length;
  while (word > 0 && !/[\s"<>{}[\](),;:]/.test(text.charAt(word - 1))) word--;
  const token = text.indexOf('eyJ', word);
  const digits = /\d[\d .\u00a0-]*$/.exec(text.slice(-40))?.[0] ?? '';
  const starts = [Math.max(word, text.length - most), text.length - digits.length, token < 0 ? Infinity : token];
  return [Math.min(...starts), text.length];
}
