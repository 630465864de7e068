import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { Command } from 'commander';
import fc from 'fast-check';
import colours from 'picocolors';
import { examplesOf } from '../../../src/cli/examples.ts';
import { argumentsOf, flagOf } from '../../../src/cli/flags.ts';
import { table } from '../../../src/cli/table.ts';
import { actionCommand } from '../../../src/engine/commands/actionCommand.ts';
import { parseArguments } from '../../../src/engine/commands/command.ts';
import { commandLine } from '../../../src/engine/commands/commandLine.ts';
import { manifests } from '../../../src/features/manifests.ts';

const commands = manifests.flatMap(({ commands = [], actions = [] }) => [...commands, ...actions.map(actionCommand)]);
const named = (name) => commands.find((command) => command.name === name);

/** The words that a real shell makes of each line. */
function wordsOf(lines) {
  const script = `queuescope() { for word; do printf '%s\\0' "$word"; done; printf '\\1'; }\n${lines.join('\n')}`;
  const calls = execFileSync('sh', { input: script, encoding: 'utf8' }).split('\x01').slice(0, -1);
  return calls.map((call) => call.split('\0').slice(1, -1));
}

function read({ arguments: shape }, words) {
  const parser = new Command().exitOverride().configureOutput({ writeErr() {} });
  parser.option('--connection <name>').option('--json').option('--yes').option('--at-most <n>');
  for (const [key, schema] of Object.entries(shape)) parser.addOption(flagOf(key, schema, []));
  return argumentsOf(shape, parser.parse(words, { from: 'user' }).opts(), () => '{"a":1}');
}

describe('the flags of the command line', () => {
  it('give every command an example that it accepts', async () => {
    const examples = commands.flatMap((command) => examplesOf(command).map((line) => ({ command, line })));
    const words = wordsOf(examples.map(({ line }) => line));
    assert.ok(examples.length >= commands.length && commands.length > 70);
    for (const [index, { command }] of examples.entries()) parseArguments(command, await read(command, words[index]));
  });

  it('carry any text through a shell unchanged', async () => {
    const unit = fc.constantFrom(...`a1 '"\\$\`;&|<>(){}*?!#~=-\né漢’`);
    const terms = fc.sample(fc.string({ unit, minLength: 1, maxLength: 12 }), { seed: 21, numRuns: 300 });
    const given = terms.map((term) => ({ queues: [term, 'DLQ'], term, allHeld: true, property: { name: term } }));
    const words = wordsOf(given.map((args) => commandLine('search', args, 'posix')));
    for (const [index, args] of given.entries()) assert.deepEqual(await read(named('search'), words[index]), args);
  });

  it('are quoted for PowerShell, and never hold a control character', () => {
    assert.equal(
      commandLine('browse', { selector: "a = 'it’s' $x", queue: '1kb' }, 'powershell'),
      "queuescope browse --selector 'a = ''it’’s'' $x' --queue '1kb'",
    );
    assert.throws(() => commandLine('browse', { queue: 'a\x1b[201~b' }, 'posix'), /control character/);
  });

  it('read pairs, false, standard input and a message with its number types', async () => {
    const message = '{"properties":{"n":2.0,"no":4000000000000000002}}';
    assert.deepEqual(await read(named('send'), ['--message', message, '--bytes', 'false']), { message, bytes: false });
    assert.deepEqual(await read(named('search'), ['--property', 'a=b=c']), { property: { name: 'a', value: 'b=c' } });
    const settings = ['--settings', 'maxConsumers=2', '--settings', 'filter=a > 1', '--settings', '-'];
    assert.deepEqual(await read(named('editQueue'), settings), {
      settings: { maxConsumers: 2, filter: 'a > 1', a: 1 },
    });
  });

  it('refuse what would be taken for something else', async () => {
    assert.throws(() => read(named('purge'), ['--queue', 'a', '--queue', 'b']), /given twice/);
    assert.throws(() => read(named('purge'), ['--dry-run', 'no']), /true or false/);
    assert.throws(() => read(named('browse'), ['--limit', '']), /a number/);
    await assert.rejects(read(named('previewRoute'), ['--message', '{"n":4000000000000000002}']), /would be rounded/);
  });
});

describe('a table in a terminal', () => {
  it('lines up wide characters and numbers, and shows an unknown figure as a dash', () => {
    const rows = [
      { name: '注文', messageCount: 1200, paused: false },
      { name: 'a\x1b[2Jb', messageCount: null, paused: true },
    ];
    assert.deepEqual(table(rows, colours.createColors(false)), [
      'NAME         MESSAGES  PAUSED',
      '注文             1200  no',
      'a\\u001b[2Jb         -  yes',
    ]);
  });
});
