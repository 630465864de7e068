/** What a broker's own configuration makes of names. Management shows some of it, and the wildcard syntax not at all. */
import * as z from 'zod';
import { recover, rethrowAfter, unsafe } from '../../base/errors';
import { addressMatches, defaultWildcards, isWildcard } from '../../model/routing/bindings';
import type { Queue, WildcardSyntax } from '../../model/topology';
import { managementAddress } from './amqpManagementCodec';
import { Fields } from './fields';
import { broker, type Management } from './management';
import type { ArtemisNode } from './node';
import { readList } from './pagedList';

/** The default comes first. Any other syntax than these has to be named in the connection. */
const usualSyntaxes: WildcardSyntax[] = ['.', '/'].flatMap((delimiter) =>
  ['*', '+'].flatMap((singleWord) => ['#', '>'].map((anyWords) => ({ delimiter, singleWord, anyWords }))),
);
const mostAsked = 50;
const namesSchema = z.array(z.string()).catch([]);

type Test = (syntax: WildcardSyntax) => boolean;

const namings = new WeakMap<Management, Naming>();

export function namingOf(node: ArtemisNode): Naming {
  const naming = namings.get(node.management) ?? new Naming(node);
  namings.set(node.management, naming);
  return naming;
}

class Naming {
  private readonly candidates: WildcardSyntax[];
  /** The candidates that fit what the broker showed when its queues were last listed. */
  private possible: WildcardSyntax[];
  private shown: Promise<Fields> | undefined;

  constructor(private readonly node: ArtemisNode) {
    const named = node.endpoint.wildcards;
    this.possible = this.candidates = named ? [{ ...defaultWildcards, ...named }] : usualSyntaxes;
  }

  /** The likeliest syntax, or with a name the likeliest in which that is a wildcard. */
  syntax(name = '', possible = this.possible): WildcardSyntax {
    const wild = possible.filter((syntax) => isWildcard(name, syntax));
    const [likeliest = defaultWildcards] = wild.length > 0 ? wild : possible;
    const isSure = wild.length === 0 || wild.length === possible.length || likeliest === usualSyntaxes[0];
    return isSure ? likeliest : { ...likeliest, assumed: true };
  }

  /** Says of each queue or divert how its address is read, where that is not the default way. */
  async marked<T extends Pick<Queue, 'address' | 'wildcards'>>(bindings: T[], signal: AbortSignal): Promise<T[]> {
    const routes = (await this.settings(signal)).flag('WildcardRoutingEnabled') !== false;
    if (routes && this.possible === usualSyntaxes && !bindings.some(this.isInDoubt)) return bindings;
    return bindings.map((each) => ({ ...each, wildcards: routes ? this.syntax(each.address ?? '') : null }));
  }

  /** It asks the broker only where a queue's address would be a wildcard in another syntax than the default. */
  async learn(queues: readonly Queue[], signal: AbortSignal): Promise<void> {
    const doubtful = queues.filter(this.isInDoubt);
    const ask = (tests: Promise<Test[]>) => tests.catch(recover([], 'not-permitted', 'limit'));
    const tests =
      doubtful.length === 0
        ? []
        : [...(await ask(this.byMqttFilters(signal))), ...(await ask(this.byBindings(doubtful, signal)))];
    this.possible = tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), this.candidates);
  }

  /** The addresses that take the broker's commands and its notifications. */
  async ownAddresses(signal: AbortSignal): Promise<(string | null)[]> {
    const shown = await this.settings(signal);
    return [shown.text('ManagementAddress'), shown.text('ManagementNotificationAddress')];
  }

  /** A message to the management address is a call, which no policy of ours would have seen. */
  async requireOrdinary(address: string, signal: AbortSignal): Promise<void> {
    if (
      address !==
      ((await this.settings(signal)).text('ManagementAddress') ??
        this.node.endpoint.managementAddress ??
        managementAddress)
    )
      return;
    throw unsafe(`Nothing is sent to ${address}: the broker runs its messages as commands.`);
  }

  private readonly isInDoubt = ({ address }: Pick<Queue, 'address'>): boolean =>
    address !== null && /[*+#>]/.test(address) && this.syntax(address, this.candidates).assumed === true;

  /** Callers share the one read, so no one's cancel ends it. */
  private settings(signal: AbortSignal): Promise<Fields> {
    signal.throwIfAborted();
    const { management, endpoint } = this.node;
    const names = ['ManagementAddress', 'ManagementNotificationAddress', 'WildcardRoutingEnabled'];
    return (this.shown ??= management
      .read(broker, names, AbortSignal.timeout(2 * endpoint.timeoutMs))
      .catch(recover({}, 'not-permitted', 'unsupported'))
      .then(
        (values) => new Fields(values),
        rethrowAfter(() => (this.shown = undefined)),
      ));
  }

  /** The broker puts an MQTT filter into its own syntax, so each sign of MQTT's that is left is the broker's too. */
  private async byMqttFilters(signal: AbortSignal): Promise<Test[]> {
    const rows = await readList(this.node.management, 'Consumers', { field: 'protocol', value: 'MQTT' }, signal);
    const signs = new Set(rows.flatMap((row) => row.text('address')?.match(/(?<!\\)[/+#]/g) ?? []));
    return [...signs].map((sign) => (syntax) => Object.values(syntax).includes(sign));
  }

  /** An address that has had a queue or a message lists the wildcard queues that it feeds. Any other lists nothing. */
  private async byBindings(doubtful: readonly Queue[], signal: AbortSignal): Promise<Test[]> {
    const { management } = this.node;
    const all = namesSchema.parse((await management.read(broker, ['AddressNames'], signal)).AddressNames);
    const plain = all.filter((name) => !/[*+#>]/.test(name));
    const patterns = new Map(doubtful.map(({ address, name }) => [address ?? '', name]));
    const pairs = [...patterns].slice(0, mostAsked).flatMap(([pattern, queue]) => {
      const syntax = this.syntax(pattern, this.candidates);
      const under = plain.filter((name) => addressMatches(pattern, name, syntax));
      return under.slice(0, Math.ceil(mostAsked / patterns.size)).map((name) => ({ pattern, queue, name }));
    });
    const answers = await management.batch(
      pairs.map(({ name }) => ({ resource: { type: 'address', name }, attributes: ['BindingNames'] })),
      signal,
    );
    return pairs.flatMap(({ pattern, queue, name }, at): Test[] => {
      const answer = answers[at];
      const bound = answer?.ok ? z.object({ BindingNames: namesSchema }).parse(answer.value).BindingNames : [];
      return bound.length > 0 ? [(syntax) => addressMatches(pattern, name, syntax) === bound.includes(queue)] : [];
    });
  }
}
