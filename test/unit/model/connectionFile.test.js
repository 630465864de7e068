import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { accessRefusal } from '../../../src/model/connection/access.ts';
import { readConnectionFile } from '../../../src/model/connection/connectionFile.ts';
import { readDeclarations } from '../../../src/model/connection/declarations.ts';
import { addEntry, removeEntry, setInEntry } from '../../../src/model/connection/fileEdits.ts';
import { policies } from '../../../src/model/connection/profile.ts';
import { tidyUrl } from '../../../src/model/connection/urls.ts';
import { ConnectionRegistry } from '../../../src/engine/connections/registry.ts';

const asBytes = (file) =>
  Buffer.isBuffer(file) ? file : Buffer.from(typeof file === 'string' ? file : JSON.stringify(file, null, 2));
const entry = (name, more) => ({ name, managementUrl: `http://${name}.test:8161/console`, ...more });
const problemsOf = (file) => readConnectionFile(asBytes(file)).problems;

function registryOf(files, personal = {}) {
  const registry = new ConnectionRegistry({ HOST: 'a.test' });
  const shared = files.map((file, n) => ({
    folder: { name: `f${n}`, path: `/f${n}` },
    declarations: readConnectionFile(asBytes(file)),
  }));
  registry.load({ shared, personal: readDeclarations(personal, 'personal'), refreshSeconds: 10 });
  return registry;
}
const profilesOf = (file, personal) => registryOf([file], personal).list();
const policiesOf = (file, personal) => profilesOf(file, personal).map(({ policy }) => policy);

describe('the connection file', () => {
  const file = {
    version: 1,
    connections: [
      entry('a', { kind: 'artemis', environment: 'stage', access: [{ queues: 'zürich.*', allow: ['browse'] }] }),
    ],
    environments: { stage: { policy: 'read-only' } },
  };
  const text = JSON.stringify(file, null, 2);
  const spellings = {
    'a BOM': `\ufeff${text}`,
    'UTF-16': Buffer.from(`\ufeff${text}`, 'utf16le'),
    'big-endian UTF-16': Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    CRLF: text.replaceAll('\n', '\r\n'),
    'comments and trailing commas': `// top\n${text.replace(/\n\s*([}\]])/g, ', /* note */\n$1')}`,
    'capitals in fixed values': text.replace(/artemis|read-only|browse/g, (word) => word.toUpperCase()),
  };
  for (const [name, spelling] of Object.entries(spellings)) {
    it(`reads the same with ${name}`, () => {
      assert.deepEqual(problemsOf(spelling), []);
      assert.deepEqual(profilesOf(spelling), profilesOf(file));
      assert.deepEqual(policiesOf(spelling), ['read-only']);
    });
  }

  it('names the line of text in another encoding', () => {
    assert.match(problemsOf(Buffer.from(text, 'latin1'))[0].message, /^Line 11 is not valid UTF-8/);
    assert.match(
      problemsOf(Buffer.from('{}', 'utf16le'))[0].message,
      /UTF-16 without a byte order mark.*Save the file/,
    );
  });

  it('marks an unknown key at its line, says what was meant, and keeps the others working', () => {
    const broken = { connections: [entry('a', { redOnly: true }), entry('b')] };
    const [{ message, start, end, severity }, ...rest] = problemsOf(broken);
    assert.match(message, /Unknown key "redOnly"\. Did you mean "readOnly"\? This connection is disabled/);
    assert.deepEqual(
      [start, end, severity, rest],
      [{ line: 5, character: 6 }, { line: 5, character: 15 }, 'error', []],
    );
    assert.deepEqual(policiesOf(broken), ['disabled', 'open']);
  });

  it('keeps a connection open past a slip that cannot be a restriction, and read-only past a key it cannot place', () => {
    assert.deepEqual(policiesOf({ connections: [entry('a', { usr: 'x' }), entry('b', { frozen: true })] }), [
      'open',
      'read-only',
    ]);
  });

  const slips = {
    'a policy': [{ environment: 'live' }, { environments: { live: { policy: 'readonly' } } }],
    'the key of a policy': [{ environment: 'live' }, { environments: { live: { polcy: 'read-only' } } }],
    'an environment given as text': [{ environment: 'live' }, { environments: { live: 'read-only' } }],
    'a policy put on the connection': [{ policy: 'read-only' }],
    'an access flag': [{ access: [{ queues: '*', allow: ['brows'] }] }],
    'the key of an access rule': [{ access: [{ queue: 'x', allow: [] }] }],
    'a deny list': [{ access: [{ queues: '*', allow: ['browse'], deny: ['browse'] }] }],
    'a boolean in quotes': [{ readOnly: 'true' }],
    'a shortened key': [{ env: 'production' }],
  };
  for (const [name, [more, rest]] of Object.entries(slips)) {
    it(`closes only the connection that has a slip in ${name}`, () => {
      const broken = { connections: [entry('a', more), entry('b')], ...rest };
      assert.deepEqual(policiesOf(broken), ['disabled', 'open']);
      assert.equal(problemsOf(broken)[0].severity, 'error');
    });
  }

  it('never loosens a connection by dropping any one character of a restriction', () => {
    const strict = JSON.stringify({
      connections: [entry('a', { environment: 'staging' })],
      environments: { staging: { policy: 'read-only' } },
      masking: [{ property: 'x' }],
    });
    for (let at = 0; at < strict.length; at++) {
      const slipped = strict.slice(0, at) + strict.slice(at + 1);
      for (const { policy, masking, access } of profilesOf(slipped)) {
        assert.ok(policies.indexOf(policy) >= policies.indexOf('read-only'), slipped);
        assert.ok(policy === 'disabled' || masking.length > 0 || access.length > 0, slipped);
      }
    }
  });

  it('hides all content while a masking rule is broken', () => {
    for (const rule of [{ pattern: '(' }, { proprety: 'ssn' }, 'ssn', {}]) {
      const [{ policy, access }] = profilesOf({ connections: [entry('a')], masking: [rule] });
      assert.deepEqual([policy, access[0][0].allow.filter((flag) => /payload|content/.test(flag))], ['open', []]);
    }
  });

  it('names a broken masking rule as the cause of a refusal, and only where content is needed', () => {
    const connections = [entry('a', { access: [{ queues: '*', allow: ['browse', 'payload'] }] })];
    const [profile] = profilesOf({ connections, masking: [{ pattern: '(' }] });
    assert.match(accessRefusal(profile, 'orders', 'payload', 'Exporting').message, /a masking rule has a mistake/);
    assert.match(accessRefusal(profile, 'orders', 'delete', 'Delete').message, /access rules of a do not allow/);
  });

  it('confines a syntax error or a repeated key to its entry', () => {
    const around = (part) =>
      `{"connections": [\n{"name": "a", "managementUrl": "http://a.test", ${part}},\n${JSON.stringify(entry('b'))}]}`;
    for (const part of ['"readOnly": yes', '"readOnly": true, "readOnly": false']) {
      assert.deepEqual(policiesOf(around(part)), ['disabled', 'open']);
      assert.deepEqual(
        problemsOf(around(part)).map(({ start }) => start.line),
        [1],
      );
    }
  });

  it('refuses a newer version by name', () => {
    const newer = { version: 2, connections: [entry('a', { future: true })] };
    assert.deepEqual(policiesOf(newer), ['disabled']);
    assert.match(
      problemsOf(newer)
        .map(({ message }) => message)
        .join(),
      /^This file has version 2, and this Queuescope reads version 1[^,]*$/,
    );
  });

  it('warns of a literal password, and quotes none', () => {
    const problems = problemsOf({
      connections: [
        entry('a', { password: 'hunter2', amqpPassword: '${env:P}' }),
        { name: 'b', managementUrl: 'http://u:hunter2@b.test' },
      ],
    });
    assert.deepEqual(
      problems.map(({ severity }) => severity),
      ['warning', 'error'],
    );
    assert.doesNotMatch(JSON.stringify(problems), /hunter2/);
  });

  it('takes an AMQP address alone for Artemis only', () => {
    const amqpUrl = 'amqp://a.test';
    assert.deepEqual(
      policiesOf({ connections: [{ name: 'a', amqpUrl }, { name: 'b', amqpUrl, kind: 'solace' }, { name: 'c' }] }),
      ['open', 'disabled', 'disabled'],
    );
  });

  it('guards production in any case, each default holding until its own key says otherwise', () => {
    const rules = (environment, environments) => {
      const [{ policy, requireChangeReference, production }] = profilesOf({
        connections: [entry('a', { environment })],
        environments,
      });
      return [policy, requireChangeReference, production];
    };
    assert.deepEqual(rules('PROD'), ['guarded', true, true]);
    assert.deepEqual(rules('prodution'), ['guarded', true, true]);
    assert.deepEqual(rules('Production', { production: { policy: 'open' } }), ['open', true, true]);
    assert.deepEqual(rules('prod', { prod: { requireChangeReference: false } }), ['guarded', false, true]);
    assert.deepEqual(rules('preprod'), ['open', false, false]);
  });

  it('reads any JSON value without throwing', () => {
    const value = fc.jsonValue();
    const shaped = fc.record({
      connections: fc.array(
        fc.oneof(value, fc.record({ name: fc.string(), nodes: value, tls: value, managementUrl: fc.string() })),
      ),
      environments: value,
      masking: value,
    });
    fc.assert(
      fc.property(fc.oneof(value, shaped), (any) => Array.isArray(profilesOf(JSON.stringify(any), any))),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe('personal connections', () => {
  it('override the user, URLs and TLS paths of the shared one with their name', () => {
    const shared = entry('a', {
      user: 'team',
      password: '${env:P}',
      readOnly: true,
      tls: { ca: 'ca.pem', pfx: 'team.p12' },
    });
    const mine = {
      name: 'a',
      user: 'me',
      managementUrl: 'http://localhost:1',
      readOnly: false,
      tls: { cert: 'me.pem' },
    };
    const registry = registryOf([{ connections: [shared] }], { connections: [mine] });
    const { entry: merged, profile } = registry.connection(registry.byName('a').id);
    assert.deepEqual([merged.user, merged.password, merged.tls], ['me', undefined, { ca: 'ca.pem', cert: 'me.pem' }]);
    assert.deepEqual([profile.location, profile.policy], ['localhost:1', 'read-only']);
  });

  it('bind a shared connection to their endpoint, however it is spelt', () => {
    const access = [{ queues: '*', allow: ['browse'] }];
    const shared = {
      connections: [{ name: 'x', managementUrl: 'http://${env:HOST}:8161/console/jolokia' }, entry('b')],
      masking: [{ property: 'one' }],
    };
    const [bound, free] = profilesOf(shared, {
      connections: [entry('A', { environment: 'prod', access })],
      masking: [{ property: 'two' }],
    });
    assert.deepEqual([bound.policy, bound.production, bound.access, free.policy], ['guarded', true, [access], 'open']);
    assert.deepEqual(free.masking, [{ property: 'one' }, { property: 'two' }]);
  });

  it('can tighten a shared environment but not loosen it', () => {
    const shared = { connections: [entry('a', { environment: 'prod' }), entry('b', { environment: 'dev' })] };
    assert.deepEqual(policiesOf(shared, { environments: { prod: { policy: 'open' }, dev: { policy: 'read-only' } } }), [
      'guarded',
      'read-only',
    ]);
  });

  it('tighten an environment whose name they misspell, but not one with another number', () => {
    const shared = { connections: [entry('a', { environment: 'staging' }), entry('b', { environment: 'test2' })] };
    assert.deepEqual(
      policiesOf(shared, { environments: { stagign: { policy: 'read-only' }, test1: { policy: 'disabled' } } }),
      ['read-only', 'open'],
    );
  });

  it('close the shared connection that a broken one would have restricted', () => {
    assert.deepEqual(
      policiesOf({ connections: [entry('a'), entry('b')] }, { connections: [{ name: 'a', readOnly: 'yes' }] }),
      ['disabled', 'open'],
    );
  });
});

describe('the registry', () => {
  it('lets two shared connections to one endpoint keep their own policies', () => {
    assert.deepEqual(policiesOf({ connections: [entry('a', { readOnly: true }), entry('a', { name: 'b' })] }), [
      'read-only',
      'open',
    ]);
  });

  it('refuses a name that two folders use, and takes it with its folder', () => {
    const registry = registryOf([
      { connections: [entry('orders')] },
      { connections: [entry('orders', { refreshSeconds: 0 })] },
    ]);
    assert.throws(() => registry.byName('orders'), { kind: 'invalid-input', message: /"f0\/orders" and "f1\/orders"/ });
    assert.deepEqual(
      ['f0', 'f1'].map((folder) => registry.byName(`${folder}/orders`).refreshSeconds),
      [10, 0],
    );
    assert.throws(() => registry.byName('order'), { kind: 'not-found', message: /Did you mean "orders"/ });
  });

  it('counts the top-level URL as a node unless the list has it', () => {
    const nodesOf = (nodes) => profilesOf({ connections: [entry('a', { nodes })] })[0].nodes;
    assert.deepEqual(nodesOf(['http://b.test:8161']), ['a.test:8161', 'b.test:8161']);
    assert.deepEqual(nodesOf([{ name: 'one', managementUrl: 'http://a.test:8161/console/jolokia' }]), ['one']);
  });
});

describe('edits to the connection file', () => {
  const text =
    '// ours\r\n{\r\n\t"connections": [\r\n\t\t// first\r\n\t\t{ "name": "a", "user": "u" }, // after a\r\n\t\t// second\r\n\t\t{ "name": "b" } // after b\r\n\t]\r\n}\r\n';
  const place = (name) => ({ name, index: 0 });
  const edits = {
    adding: [() => addEntry(text, { name: 'c' }), [{ name: 'a', user: 'u' }, { name: 'b' }, { name: 'c' }]],
    'removing the first': [() => removeEntry(text, place('a')), [{ name: 'b' }]],
    'removing the last': [() => removeEntry(text, place('b')), [{ name: 'a', user: 'u' }]],
    'setting a key': [
      () => setInEntry(text, place('b'), ['tls', 'ca'], 'x'),
      [
        { name: 'a', user: 'u' },
        { name: 'b', tls: { ca: 'x' } },
      ],
    ],
    'clearing a key': [() => setInEntry(text, place('a'), ['user'], undefined), [{ name: 'a' }, { name: 'b' }]],
  };
  for (const [name, [edit, connections]] of Object.entries(edits)) {
    it(`keep comments and line ends when ${name}`, () => {
      const errors = [];
      assert.equal(JSON.stringify(parse(edit(), errors)), JSON.stringify({ connections }));
      assert.deepEqual([errors, edit().match(/\/\/.*/g), /[^\r]\n/.test(edit())], [[], text.match(/\/\/.*/g), false]);
    });
  }

  it('leave a file with a syntax error alone', () => {
    assert.throws(() => addEntry('{ "connections": [', { name: 'c' }), /left as it is/);
  });

  it('store a pasted address without its page, query or login', () => {
    assert.equal(
      tidyUrl('managementUrl', ' https://u:p@mq.test/mq/console/auth/login?token=1#x '),
      'https://mq.test/mq/console',
    );
    assert.equal(tidyUrl('managementUrl', 'mq.test:8778/jolokia/'), 'http://mq.test:8778/jolokia');
    assert.equal(tidyUrl('amqpUrl', 'tcp://mq.test:61616?sslEnabled=true'), 'amqps://mq.test:61616');
  });
});
