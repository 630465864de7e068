/**
 * Interleaves two sequences that are each in order. `place` tells where an item lies in the queue, and is called once
 * for each, as it comes.
 */
export async function* merged<T>(
  sources: readonly [AsyncGenerator<T, void>, AsyncGenerator<T, void>],
  place: (item: T, source: number) => number,
): AsyncGenerator<T, void> {
  const pull = async (source: 0 | 1) => {
    const next = await sources[source].next();
    return next.done ? null : { item: next.value, at: place(next.value, source) };
  };
  try {
    let [first, second] = [await pull(0), await pull(1)];
    while (first ?? second) {
      if (first && (!second || first.at <= second.at)) {
        yield first.item;
        first = await pull(0);
      } else if (second) {
        yield second.item;
        second = await pull(1);
      }
    }
  } finally {
    await Promise.all(sources.map((source) => source.return()));
  }
}
