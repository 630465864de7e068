/** The items that are there, so that a list can hold `condition && item`. */
export function compact<T>(...items: (T | false | 0 | '' | null | undefined)[]): T[] {
  return items.filter((item): item is T => Boolean(item));
}
