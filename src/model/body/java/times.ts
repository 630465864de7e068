import { tryTo } from '../../../base/errors';
import { fractionText, instantText } from '../instant';

const two = (value: number) => String(value).padStart(2, '0');

/** The text of a `java.time` value, which travels as a kind and a few numbers. `undefined` where those are not known. */
export function timeText(data: Buffer): string | undefined {
  let at = 0;
  const int = (width: number) => data.readIntBE((at += width) - width, width);
  const long = () => data.readBigInt64BE((at += 8) - 8);
  const year = () => String(int(4)).replace(/\d+/, (digits) => digits.padStart(4, '0'));
  const date = () => `${year()}-${two(int(1))}-${two(int(1))}`;
  const time = () => {
    // The last part that is written is negated, and the rest are zero.
    const parts = [0, 0, 0];
    for (const place of parts.keys()) {
      const part = int(1);
      parts[place] = part < 0 ? ~part : part;
      if (part < 0) return parts.map(two).join(':');
    }
    return parts.map(two).join(':') + fractionText(int(4));
  };
  const offset = () => {
    const quarters = int(1);
    const seconds = quarters === 127 ? int(4) : quarters * 900;
    const clock = new Date(Math.abs(seconds) * 1000).toISOString().slice(11, seconds % 60 ? 19 : 16);
    return seconds === 0 ? 'Z' : (seconds < 0 ? '-' : '+') + clock;
  };
  const region = () => {
    const length = int(2);
    return data.toString('utf8', at, (at += length));
  };
  const duration = () => {
    const [seconds, nanoseconds] = [long(), int(4)];
    return seconds < 0 && nanoseconds
      ? `PT-${-seconds - 1n}${fractionText(1e9 - nanoseconds)}S`
      : `PT${seconds}${fractionText(nanoseconds)}S`;
  };
  const kinds: Record<number, () => string | undefined> = {
    1: duration,
    2: () => instantText(Number(long()), int(4)),
    3: date,
    4: time,
    5: () => `${date()}T${time()}`,
    6: () => `${date()}T${time()}${offset()}${int(1) === 7 ? `[${region()}]` : ''}`,
    7: region,
    8: offset,
    9: () => time() + offset(),
    10: () => `${date()}T${time()}${offset()}`,
    11: year,
    12: () => `${year()}-${two(int(1))}`,
    13: () => `--${two(int(1))}-${two(int(1))}`,
    14: () => `P${int(4)}Y${int(4)}M${int(4)}D`,
  };
  return tryTo(() => kinds[int(1)]?.());
}
