const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual report, and its counts in the file that QUEUESCOPE_COUNTS names. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => writeFileSync(process.env.QUEUESCOPE_COUNTS, JSON.stringify(runner.stats)));
  }
};
