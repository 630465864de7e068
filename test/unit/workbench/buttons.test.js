import assert from 'node:assert/strict';
import { Buttons, subjectOf } from '../../../src/workbench/panels/buttons.ts';

describe('a click from an older drawing of a page', () => {
  const click = ({ id, label }, rows = []) => ({ action: id, label, rows, values: {} });
  const matching = (selector, messageCount) =>
    subjectOf({ at: 'matching', queue: { name: 'orders', messageCount }, place: 'waiting', selector, rows: [] });

  it('runs the same button, whatever has come before it and whatever its label now counts', () => {
    const old = new Buttons().add(matching('a = 1', 5), { label: 'Export 5', key: 'export' }, () => 'old');
    const now = new Buttons();
    now.add(matching('a = 1', 9), { label: 'Delete' }, () => 'deleted');
    now.add(matching('a = 1', 9), { label: 'Export 9', key: 'export' }, () => 'exported');
    assert.equal(now.press(click(old)), 'exported');
  });

  it('says that it no longer applies where the button has gone, acts on something else, or is disabled', () => {
    const old = new Buttons().add(matching('a = 1'), { label: 'Delete' }, assert.fail);
    const now = new Buttons();
    now.add(matching(undefined), { label: 'Delete' }, assert.fail);
    assert.throws(() => now.press(click(old)), /"Delete" no longer applies, so nothing was done/);
    now.add(matching('a = 1'), { label: 'Delete', disabled: 'It is read-only.' }, assert.fail);
    assert.throws(() => now.press(click(old)), /no longer applies.*It is read-only/);
  });

  it('acts on a row that is still listed, and says so of one that is not', () => {
    const now = new Buttons();
    const close = now.add('consumers', { label: 'Close' }, ({ rows }) => rows);
    const tables = [{ rows: [{ key: 'kept' }], rowActions: [close] }];
    assert.deepEqual(now.press(click(close, ['kept']), tables), ['kept']);
    assert.throws(() => now.press(click(close, ['gone']), tables), /no longer listed/);
  });
});
