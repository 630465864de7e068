/** The limits on what a page is given to draw. */
import assert from 'node:assert/strict';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { mock } from 'node:test';
import * as vscode from 'vscode';
import { findFrames, traceBlocks } from '../../../src/features/browse/ui/traceLinks.ts';
import { shortened } from '../../../src/workbench/panels/viewData.ts';
import { queueTable } from '../../../src/features/search/ui/queueTable.ts';
import { capped } from '../../../src/workbench/tree/group.ts';
import { Writing } from '../../../src/workbench/writes/writing.ts';
import { eventually } from '../../support/eventually.js';

const times = (length, each) => Array.from({ length }, (_, n) => each(n));
const page = {
  action: (action) => action,
  keep: (_name, _key, read) => read(),
  track: async (_name, _signs, read) => ({ value: await read(), reread: [] }),
};
const frame = (name) => `\tat shop.${name}.run(${name}.java:1)\n`;

describe('the limits of a page', () => {
  it('show 300 characters in a cell and 4,000 in a detail', () => {
    const texts = (most) => ['x'.repeat(most), 'x'.repeat(most + 1)];
    const blocks = [
      { type: 'table', rows: [{ cells: texts(300) }] },
      { type: 'facts', facts: texts(4000).map((cell) => ({ cell })) },
    ];
    const [table, { facts }] = shortened({ blocks }).blocks;
    for (const [most, [whole, cut]] of [
      [300, table.rows[0].cells],
      [4000, facts.map(({ cell }) => cell)],
    ]) {
      assert.equal(whole, 'x'.repeat(most));
      assert.match(cut.value, new RegExp(`^x{${most - 1},${most}}…$`));
    }
  });

  it('show 10 properties as stack traces, and 65,536 characters of each', async () => {
    const trace = (n) => frame('Absent').padEnd(65_536 + n, 'x');
    const properties = times(11, (n) => ({ name: `p${n}`, value: { type: 'string', value: trace(n) } }));
    const blocks = await traceBlocks(page, properties);
    assert.deepEqual(
      [blocks.size, blocks.get('p0').note, blocks.get('p1').note],
      [10, 'property', 'property, only the start is shown here'],
    );
  });

  it('link the frames of 100 file names', async () => {
    const folder = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, 'shop');
    try {
      for (const name of ['Step99', 'Step100'])
        await vscode.workspace.fs.writeFile(vscode.Uri.joinPath(folder, `${name}.java`), Buffer.from(''));
      const linked = await findFrames(times(101, (n) => frame(`Step${n}`)).join(''));
      assert.deepEqual(
        linked.map(({ path }) => path.at(-1)),
        ['Step99.java'],
      );
    } finally {
      await vscode.workspace.fs.delete(folder, { recursive: true });
    }
  });

  it('search 5 seconds for the files of a trace, and then leave its frames as text', async () => {
    const endless = (_pattern, _except, _most, token) =>
      new Promise((_, reject) => token.onCancellationRequested(() => reject(new vscode.CancellationError())));
    const search = mock.method(vscode.workspace, 'findFiles', endless);
    const givenUp = () => search.mock.calls[0].arguments[3].isCancellationRequested;
    // Nothing is awaited while the host's timers are replaced.
    mock.timers.enable({ apis: ['setTimeout'] });
    const found = findFrames(frame('Slow'));
    const steps = [4999, 1].map((ms) => (mock.timers.tick(ms), search.mock.callCount() > 0 && givenUp()));
    mock.timers.reset();
    search.mock.restore();
    assert.deepEqual([steps, await found], [[false, true], []]);
  });

  it('offer 2,000 files for a frame', async () => {
    const folder = path.join(vscode.workspace.workspaceFolders[0].uri.fsPath, 'modules');
    try {
      for (let n = 0; n <= 2000; n++) {
        await mkdir(path.join(folder, `${n}/shop`), { recursive: true });
        await writeFile(path.join(folder, `${n}/shop/Twin.java`), '');
      }
      await eventually(async () => assert.equal((await findFrames(frame('Twin')))[0]?.files.length, 2000));
    } finally {
      await rm(folder, { recursive: true });
    }
  });

  it('remember 50 jobs for Run Again, and 5,000 messages that left their queue', async () => {
    const event = () => ({ dispose() {} });
    const writes = {
      jobs: { onDidStart: event, onDidChange: event, effectsOf: () => ({ takes: 'move' }) },
      pipeline: { onDidPlan: event },
    };
    const writing = new Writing({ engine: { writes } }, { announce() {} });
    for (let job = 0; job <= 50; job++) {
      const items = times(job === 0 ? 1 : 100, (n) => ({ ref: `${job}.${n}`, outcome: 'done' }));
      await writing.follow({ all: true }, async () => ({
        id: `j${job}`,
        action: 'move',
        doneLabel: 'moved',
        onMessages: true,
        items,
      }));
    }
    assert.deepEqual([writing.requestOf('j0'), writing.requestOf('j1')], [undefined, { all: true }]);
    assert.deepEqual([writing.fates.size, writing.fates.has('0.0'), writing.fates.has('1.0')], [5000, false, true]);
  });

  it('put 500 rows in a group of the tree, and then one that counts the rest', () => {
    const parent = { id: 'group', subject: {} };
    const rows = (count) => capped(parent, times(count, String), 'queues', (_parent, name) => name);
    assert.equal(rows(500).at(-1), '499');
    assert.deepEqual([rows(501).length, rows(501).at(-1).look().label], [501, '1 more']);
  });

  it('size the deepest 200 queues of the search form', async () => {
    const queues = times(201, (n) => ({ name: `q${n}`, messageCount: n + 1, consumerCount: 0 }));
    const stats = { queueDetails: async (_scope, asked) => asked.map(() => ({ size: 7 })) };
    const drawing = { ...page, profile: { access: [] }, engine: { reads: { stats } } };
    const counts = { snapshot: async () => ({ queues }), fill: (_page, snapshot) => snapshot };
    const [, { rows }] = await queueTable(drawing, {}, counts);
    assert.deepEqual(
      rows.map(({ cells }) => cells[2]),
      [...times(200, () => 7), null],
    );
  });
});
