import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { JobFiles } from '../../../src/engine/jobs/jobFiles.ts';
import { root } from '../../support/paths.js';
import { productFor } from '../../support/product.js';

describe('a stored job between two brokers, of version 3', () => {
  it('opens with its destination, and with the messages that the target is known to have', async () => {
    const product = productFor({ connections: [] });
    try {
      cpSync(join(root, 'test/samples/storage-3'), product.storage, { recursive: true });
      const [{ id, destination, unknown }] = (await product.run('listJobs')).rows;
      assert.deepEqual([destination.connection, unknown], ['a', 5]);
      const states = await new JobFiles(join(product.storage, 'jobs')).itemStates(id);
      assert.deepEqual(
        states.doubtful().map(({ isCopied }) => isCopied),
        new Array(5).fill(true),
      );
      await assert.rejects(product.run('resumeJob', { job: id }), /removed or renamed/);
    } finally {
      product.dispose();
    }
  });
});
