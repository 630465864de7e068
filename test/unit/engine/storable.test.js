import assert from 'node:assert/strict';
import { QueuescopeError } from '../../../src/base/errors.ts';
import { requireSchedulable, storableArguments, storableText } from '../../../src/engine/writes/storable.ts';
import { manifests } from '../../../src/features/manifests.ts';

const actions = Object.values(manifests).flatMap((manifest) => Object.values(manifest.actions ?? []));
const move = actions.find(({ name }) => name === 'move');
const refusal = new QueuescopeError('broker', 'AMQ229020: Invalid: PLANTED', { code: 'AMQ229020' });

describe('what is stored of the arguments of a write', () => {
  const args = { queue: 'orders', header: 'PLANTED' };
  const undeclared = { arguments: { ...move.arguments, header: {} }, storable: move.storable };

  it('is nothing of a new argument, nor of an error that may quote it', () => {
    for (const use of ['forResume', 'forSchedule'])
      assert.deepEqual(storableArguments(undeclared, args, use), { queue: 'orders' });
    assert.equal(storableText(refusal, undeclared, args), 'The broker refused it (AMQ229020).');
    assert.throws(() => requireSchedulable(undeclared, args), /"header" cannot be scheduled/);
  });

  it('is all of one that is declared storable', () => {
    const declared = { ...undeclared, storable: { anywhere: ['header'] } };
    assert.deepEqual(storableArguments(declared, args, 'forResume'), args);
    assert.equal(storableText(refusal, declared, args), refusal.message);
  });

  it('includes a selector only in the request of a scheduled job', () => {
    const selector = { selector: 'n > 1' };
    assert.deepEqual(storableArguments(move, selector, 'forSchedule'), selector);
    assert.deepEqual(storableArguments(move, selector, 'forResume'), {});
  });

  it('leaves out only the arguments that hold content, and lets every action with a time be scheduled', () => {
    const unstored = new Set();
    for (const action of actions) {
      const all = Object.fromEntries(Object.keys(action.arguments).map((name) => [name, true]));
      if (all.at) requireSchedulable(action, all);
      const stored = storableArguments(action, all, 'anywhere');
      for (const name of Object.keys(all)) if (!stored[name]) unstored.add(name);
    }
    assert.deepEqual([...unstored].sort(), [
      'bodyText',
      'decoded',
      'file',
      'filter',
      'group',
      'message',
      'selector',
      'settings',
    ]);
  });
});
