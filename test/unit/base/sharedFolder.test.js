import assert from 'node:assert/strict';
import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { fileState, splitState } from '../../../src/base/fileState.ts';
import { announceEditor, commandLineFolder, editorStorage, sharedKeys } from '../../../src/base/sharedFolder.ts';
import { eventually } from '../../support/eventually.js';
import { scratchFolder } from '../../support/paths.js';

describe('the folder that the editor and the command line share', () => {
  let scratch, own;
  const use = (storage) => mkdir(path.join(storage, 'audit'), { recursive: true });
  beforeEach(async () => {
    scratch = await scratchFolder('shared');
    own = path.join(scratch, 'User/globalStorage/queuescope.queuescope');
    await mkdir(path.dirname(own), { recursive: true });
    process.env.QUEUESCOPE_HOME = path.join(scratch, 'home');
  });
  afterEach(() => (delete process.env.QUEUESCOPE_HOME, rm(scratch, { recursive: true })));

  it("is the editor's, with its user settings", () => {
    announceEditor(own);
    assert.deepEqual(commandLineFolder(), { storage: own, settings: path.join(scratch, 'User/settings.json') });
  });

  it("is the command line's where that came first, unless the editor has jobs of its own", async () => {
    const { storage } = commandLineFolder();
    await use(storage);
    announceEditor(own);
    assert.deepEqual([editorStorage(own), commandLineFolder().storage], [storage, storage]);
    await use(own);
    assert.equal(editorStorage(own), own);
  });

  it("takes over the watches of the editor's state, once", async () => {
    const watches = { version: 1, watches: [{ id: 'a' }] };
    const editor = new Map(Object.entries({ watches, preferences: { version: 1 } }));
    const state = splitState(sharedKeys, fileState(own), editor);
    await eventually(() => assert.deepEqual(fileState(own).get('watches'), watches));
    await fileState(own).update('watches', { version: 1, watches: [] });
    for (const each of [state, splitState(sharedKeys, fileState(own), editor)])
      await eventually(() =>
        assert.deepEqual([each.get('watches').watches, each.get('preferences')], [[], { version: 1 }]),
      );
  });
});
