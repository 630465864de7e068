const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual report, and its counts and failures in the file that QUEUESCOPE_COUNTS names. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const failed = [];
    runner.on('fail', (test, error) => failed.push(`${test.fullTitle()}\n${String(error.stack).slice(0, 1500)}`));
    runner.once('end', () => writeFileSync(process.env.QUEUESCOPE_COUNTS, JSON.stringify({ ...runner.stats, failed })));
  }
};
