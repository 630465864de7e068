import assert from 'node:assert/strict';
import { piecesOf, textOf, widened } from '../../../../src/features/triage/wording.ts';
import { callsIn, readTrace } from '../../../../src/model/failure/trace.ts';

describe('what the texts of one failure share', () => {
  const shared = (...texts) => textOf(texts.map(piecesOf).reduce(widened));

  it('keeps the words between two places that differ', () => {
    const texts = [
      "Text 'asap' could not be parsed at index 0",
      "Text '2026-03-03T08:00:01Z' could not be parsed, unparsed text found at index 10",
      "Text 'next week' could not be parsed at index 0",
    ];
    assert.match(shared(...texts), /^Text '\*' could not be parsed ?\* ?at index \*$/);
  });

  it('takes a time, a number and an empty quotation each as one word', () => {
    assert.equal(shared('Closed at 22:27:01, for 12,50', 'Closed at 22:27:59, for 3,50'), 'Closed at *, for *');
    assert.equal(shared('For input string: ""', 'For input string: "attic"'), 'For input string: "*"');
  });
});

describe("a trace of Python's exception groups", () => {
  it('has the first member as its root cause', () => {
    const { headline, rootLine, stretches } = readTrace(`  + Exception Group Traceback (most recent call last):
  |   File "/app/worker.py", line 24, in main
  |     async with asyncio.TaskGroup() as group:
  | ExceptionGroup: unhandled errors in a TaskGroup (2 sub-exceptions)
  +-+---------------- 1 ----------------
    | Traceback (most recent call last):
    |   File "/app/worker.py", line 21, in charge
    |     raise TimeoutError(f"after {n} ms")
    | TimeoutError: after 977 ms
    +---------------- 2 ----------------
    | Traceback (most recent call last):
    |   File "/app/worker.py", line 12, in book
    | KeyError: 'CHF'
    +------------------------------------
`);
    assert.match(headline, /^ExceptionGroup: /);
    assert.deepEqual([rootLine, callsIn(stretches[0])[0].frame.line], ['TimeoutError: after 977 ms', 21]);
  });
});
