import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { BrokerPoller } from '../../../src/engine/connections/health.ts';
import { managementLogin } from '../../../src/model/connection/endpoint.ts';
import { QueuescopeError } from '../../../src/base/errors.ts';
import { connectionsFor } from '../../support/connections.js';

const quiet = { signal: new AbortController().signal, interactive: false };
const interactive = { ...quiet, interactive: true };
const refusal = () => new QueuescopeError('login', 'Refused.', { cause: managementLogin });

/** Sessions over a driver that records its dials and takes the password "right". */
function setUp(more, options, rest) {
  const broker = { id: 'one', dials: [], closed: 0 };
  const connect = async (endpoint) => {
    broker.dials.push(endpoint);
    await new Promise(setImmediate);
    if (broker.away) throw new QueuescopeError('refused', 'Away.');
    if (endpoint.login?.password !== 'right') throw refusal();
    return {
      identify: async () => {
        if (broker.away) throw new QueuescopeError('unreachable', 'Closed.');
        return { id: broker.id, version: '1', role: 'active' };
      },
      close: async () => void broker.closed++,
    };
  };
  const fileWith = (changes) => ({
    connections: [{ name: 'a', managementUrl: 'http://localhost:1', user: 'u', ...more, ...changes }],
    ...rest,
  });
  const stack = connectionsFor(fileWith(), [{ kind: 'artemis', label: 'Artemis', connect }], undefined, options);
  const profile = stack.registry.byName('a');
  const use = (caller = quiet, work = async (session) => session) =>
    stack.sessions.use(profile, undefined, caller, work);
  return { ...stack, broker, profile, use, change: (changes) => stack.load(fileWith(changes)) };
}

describe('sessions', () => {
  it('share one prompt and one dial between concurrent callers', async () => {
    const { use, asked, broker } = setUp({}, { answers: ['right'] });
    const [one, other] = await Promise.all([use(interactive), use(interactive)]);
    assert.equal(one.adapter, other.adapter);
    assert.deepEqual([asked, broker.dials.length], [['Password of "u" at localhost:1'], 1]);
  });

  it('let one caller cancel without ending the dial of another', async () => {
    const { use } = setUp({ password: 'right' });
    const stop = new AbortController();
    const [leaving, staying] = [use({ ...quiet, signal: stop.signal }), use()];
    stop.abort();
    await assert.rejects(leaving, { kind: 'cancelled' });
    assert.equal((await staying).identity.id, 'one');
  });

  it('never prompt a caller that is not interactive', async () => {
    const { use, asked, broker, sessions, profile } = setUp();
    await assert.rejects(use(), { kind: 'login', message: /needs the password of "u".*Sign In/ });
    assert.deepEqual([asked, broker.dials, sessions.needsLogin(profile)], [[], [], true]);
  });

  it('never dial a disabled connection, even through an older profile', async () => {
    const { use, change, broker } = setUp({ password: 'right' }, {}, { environments: { off: { policy: 'disabled' } } });
    change({ environment: 'off' });
    await assert.rejects(use(interactive), { kind: 'policy' });
    assert.deepEqual(broker.dials, []);
  });

  it('neither repeat nor keep a refused password, until the user signs in', async () => {
    const { use, broker, secrets, sessions, profile, answers } = setUp({}, { answers: ['wrong'] });
    for (const caller of [interactive, interactive, quiet]) await assert.rejects(use(caller), { kind: 'login' });
    sessions.reconnect();
    await assert.rejects(use(), { kind: 'login' });
    assert.deepEqual([broker.dials.length, secrets.size], [1, 0]);
    answers.push('right');
    await sessions.signIn(profile);
    assert.equal((await use()).endpoint.login.password, 'right');
    assert.equal(sessions.needsLogin(profile), false);
  });

  it('ask again after a wrong password, say why, and offer the user name that was typed', async () => {
    const { use, host, answers, sessions, profile } = setUp({ user: undefined }, { answers: ['ops', 'wrong'] });
    const [{ ask }, questions] = [host.prompts, []];
    host.prompts.ask = (question) => (questions.push(question), ask(question));
    await assert.rejects(use(interactive), /Refused/);
    await assert.rejects(sessions.signIn(profile), { kind: 'cancelled' });
    answers.push('ops', 'wrong again', 'ops', 'right');
    assert.equal((await use(interactive)).endpoint.login.password, 'right');
    assert.deepEqual(
      questions.filter(({ password }) => !password).map(({ title, value }) => [title, value]),
      [['Sign in to a', undefined], ...Array(4).fill(['Sign in to a: the last login was refused', 'ops'])],
    );
  });

  it('keep a newer password that another window has saved, when the old one is refused', async () => {
    const one = setUp({}, { answers: ['right'] });
    await one.use(interactive);
    const other = setUp({}, { secrets: one.secrets });
    await other.sessions.rememberLogin(other.profile, { user: 'u', password: 'newer' });
    await assert.rejects(
      one.use(quiet, () => Promise.reject(refusal())),
      { kind: 'login' },
    );
    assert.match([...one.secrets.values()].join(), /newer/);
  });

  for (const [what, more, answers, left] of [
    ["the console's password", { amqpUrl: 'amqp://localhost:3' }, ['right'], ['u']],
    ["the console's, and drop its own", { amqpUrl: 'amqp://localhost:3', amqpUser: 'm' }, ['right', 'wrong'], ['u']],
    ['none with no console', { managementUrl: undefined, amqpUrl: 'amqp://localhost:3' }, ['right'], []],
    [
      'only what it never saw',
      { managementUrl: undefined, amqpUrl: 'amqp://localhost:3', amqpUser: 'm' },
      ['right', 'wrong'],
      ['u'],
    ],
  ]) {
    it(`keep ${what} when a messaging port refuses the login`, async () => {
      const { use, secrets } = setUp(more, { answers });
      await assert.rejects(
        use(interactive, () => Promise.reject(new QueuescopeError('login', 'Refused.'))),
        /Refused/,
      );
      assert.deepEqual(
        [...secrets.values()].map((saved) => JSON.parse(saved).user),
        left,
      );
    });
  }

  it('send a wrong password to one node only', async () => {
    const { sessions, profile, broker } = setUp({
      password: 'wrong',
      nodes: ['http://localhost:2', 'http://localhost:3'],
    });
    assert.deepEqual(
      (await sessions.nodes(profile, quiet)).map(({ error }) => error.kind),
      ['login', 'login', 'login'],
    );
    assert.equal(broker.dials.length, 1);
  });

  it('stop at a login that is refused in mid-session, and try again when the entry changes', async () => {
    const { use, change } = setUp({ password: 'right' });
    await assert.rejects(use(quiet, () => Promise.reject(refusal())));
    await assert.rejects(use(), { kind: 'login' });
    change({ user: 'other' });
    assert.equal((await use()).endpoint.login.user, 'other');
  });

  for (const changes of [
    { managementUrl: 'http://localhost:2' },
    { amqpUrl: 'amqp://localhost:3' },
    { user: 'v' },
    { tls: { ca: 'ca.pem' } },
  ]) {
    it(`close the adapter and ask again when ${Object.keys(changes)} changes`, async () => {
      const { use, change, broker } = setUp({}, { answers: ['right'] });
      await use(interactive);
      change(changes);
      await assert.rejects(use(), /needs the password/);
      assert.deepEqual([broker.closed, broker.dials.length], [1, 1]);
    });
  }

  it('keep the adapter, and give the new policy, when only a restriction changes', async () => {
    const { use, change, broker } = setUp({ password: 'right' });
    await use();
    change({ readOnly: true });
    assert.deepEqual([(await use()).profile.policy, broker.dials.length], ['read-only', 1]);
  });

  it('keep a login that is saved while a refresh tries without one', async () => {
    // Each of the refresh's two looks, at the secret store and at the broker, may end just as the login is saved.
    for (const slow of ['get', 'delete']) {
      const secrets = new Map();
      const { use, sessions, profile, host } = setUp({ user: undefined }, { secrets });
      const usual = host.secrets[slow];
      let reached, release;
      const held = new Promise((resolve) => (reached = resolve));
      host.secrets[slow] = async (key) => {
        host.secrets[slow] = usual;
        const before = secrets.get(key);
        await new Promise((resolve) => reached((release = resolve)));
        return slow === 'get' ? before : usual(key);
      };
      const refresh = use().catch(() => undefined);
      await Promise.race([held, refresh]);
      await sessions.rememberLogin(profile, { user: 'u', password: 'right' });
      release?.();
      await refresh;
      assert.equal((await use()).endpoint.login.password, 'right');
    }
  });

  it('forget a password on request', async () => {
    const { use, sessions, profile, secrets } = setUp({}, { answers: ['right'] });
    await use(interactive);
    await sessions.forgetPassword(profile);
    assert.equal(secrets.size, 0);
    await assert.rejects(use(), /needs the password/);
  });

  it('notice after a failure that the port leads to another broker', async () => {
    const { use, broker, logged } = setUp({ password: 'right' });
    await assert.rejects(use(quiet, () => Promise.reject(new QueuescopeError('refused', 'Refused.'))));
    broker.id = 'two';
    assert.equal((await use()).identity.id, 'two');
    assert.match(logged.join(), /now leads to another broker/);
  });

  it('ask once, by name, before a variable goes toward a host that is not loopback', async () => {
    const { use, asked, broker, change } = setUp(
      { password: '${env:MQ}' },
      { variables: { MQ: 'right' }, answers: [false, true] },
    );
    await use();
    change({ managementUrl: 'http://mq.test' });
    for (const caller of [quiet, interactive])
      await assert.rejects(use(caller), /consent to send the environment variable MQ to mq\.test/);
    assert.equal(broker.dials.length, 1);
    await use(interactive);
    change({ managementUrl: 'http://mq.test:2' });
    await use();
    change({ managementUrl: 'http://other.test' });
    await assert.rejects(use(), /consent/);
    assert.deepEqual(asked, Array(2).fill('Send the environment variable MQ to mq.test?'));
  });

  it('ask before a personal password goes to a host that the workspace chose', async () => {
    const personal = { connections: [{ name: 'a', managementUrl: 'http://mine.test', password: 'right' }] };
    await assert.rejects(
      setUp({ amqpUrl: 'amqp://theirs.test' }, { personal }).use(),
      /personal connection "a" to theirs\.test\./,
    );
  });

  it('name a variable that is not set', async () => {
    await assert.rejects(setUp({ password: '${env:MQ}' }).use(), {
      kind: 'invalid-input',
      message: /MQ, which is not set/,
    });
  });

  it('refuse a kind that has no driver, before asking for anything', async () => {
    await assert.rejects(
      setUp({ kind: 'Solace', vpn: 'default' }).use(interactive),
      /"solace" is not supported by this version/,
    );
  });
});

describe("a connection's health", () => {
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout'] }));
  afterEach(() => mock.timers.reset());

  async function pass(seconds) {
    for (let second = 0; second < seconds; second++) {
      mock.timers.tick(1000);
      for (let turn = 0; turn < 3; turn++) await new Promise(setImmediate);
    }
  }
  const lose = async ({ use, broker }) => {
    await use();
    broker.away = true;
    await assert.rejects(use(quiet, () => Promise.reject(new QueuescopeError('unreachable', 'Closed.'))));
  };

  it('tells once of an outage of 165 s, and has every follower read again within 30 s of its end', async () => {
    const stack = setUp({ password: 'right' });
    const [{ health }, scope] = [stack.sessions, { connection: stack.profile.id }];
    const [news, reads] = [[], []];
    health.onDidChange(() => news.push(health.outage(scope)?.problem));
    const follower = (intervalMs) => {
      const read = () => stack.use().then(() => reads.push(intervalMs));
      return new BrokerPoller(
        health,
        () => scope,
        read,
        () => intervalMs,
      );
    };
    for (const intervalMs of [0, 10_000, 600_000]) follower(intervalMs).start();
    await lose(stack);
    await pass(165);
    assert.deepEqual([news, reads], [['Away.'], []]);
    stack.broker.away = false;
    await pass(30);
    assert.deepEqual([news, new Set(reads)], [['Away.', undefined], new Set([0, 10_000, 600_000])]);
  });

  it('takes a failure of one port for no outage, while the broker still tells who it is', async () => {
    const { use, sessions, profile } = setUp({ password: 'right' });
    sessions.health.follow({ connection: profile.id }, assert.fail);
    await assert.rejects(use(quiet, () => Promise.reject(new QueuescopeError('refused', 'No messaging port.'))));
    await pass(1);
    assert.equal(sessions.health.outage({ connection: profile.id }), undefined);
  });

  it('dials nothing for an outage that nobody follows, or after a failed login', async () => {
    const [hidden, refused] = [setUp({ password: 'right' }), setUp({ password: 'wrong' })];
    await lose(hidden);
    const following = hidden.sessions.health.follow({ connection: hidden.profile.id }, assert.fail);
    await assert.rejects(hidden.use(), /Away/);
    following.dispose();
    refused.sessions.health.follow({ connection: refused.profile.id }, assert.fail);
    await assert.rejects(refused.use(), /Refused/);
    await pass(60);
    assert.deepEqual([hidden.broker.dials.length, refused.broker.dials.length], [2, 1]);
  });
});
