import type { BrokerKind } from '../../../model/connection/endpoint';
import { kindFacts } from '../../../model/connection/kinds';
import { type UrlKey, tidyUrl, urlProblem } from '../../../model/connection/urls';
import { hasVariable } from '../../../model/connection/variables';
import type { ConnectionRegistry } from '../../../engine/connections/registry';
import { type Choice, askText, pick } from '../../../workbench/prompts/ask';

function wording(kind: BrokerKind, key: UrlKey, optional: boolean) {
  const facts = kindFacts[kind];
  if (key === 'managementUrl') return { prompt: facts.managementPrompt, placeholder: facts.managementUrl('localhost') };
  if (key === 'brokerUrl') {
    const prompt = (optional && facts.messaging?.brokerPrompt) || 'The address that JMS clients use.';
    return { prompt, placeholder: 'tcp://localhost:61616' };
  }
  if (facts.clientPort) return { prompt: facts.clientPort.amqpPrompt, placeholder: 'amqp://localhost:5672' };
  const prompt = optional
    ? `${facts.messaging?.amqpPrompt} Otherwise leave it empty.`
    : 'The AMQP address of the broker.';
  return { prompt, placeholder: 'amqp://localhost:5672' };
}

/** Resolves to `undefined` for an empty answer, where one is allowed. */
export async function askUrl(
  title: string,
  kind: BrokerKind,
  key: UrlKey,
  value: string | undefined,
  optional: boolean,
): Promise<string | undefined> {
  const validate = (text: string) =>
    hasVariable(text) || (optional && !text.trim())
      ? undefined
      : urlProblem(key, tidyUrl(key, text))?.replace(`"${key}"`, 'The address');
  const text = await askText({ title, ...wording(kind, key, optional), value, validate });
  return text.trim() ? tidyUrl(key, text) : undefined;
}

export function kindChoice(kind: BrokerKind): Choice<BrokerKind> {
  const { title, note, untested } = kindFacts[kind];
  return { label: title, icon: untested ? 'warning' : 'server', detail: note, value: kind };
}

export async function askName(title: string, value: string, taken: readonly string[]): Promise<string> {
  const validate = (text: string) => {
    if (!text.trim()) return 'A connection needs a name.';
    return taken.includes(text.trim()) ? 'Another connection has this name.' : undefined;
  };
  return (await askText({ title, prompt: 'A name for this connection.', value, validate })).trim();
}

export async function askOptional(
  title: string,
  prompt: string,
  value: string | undefined,
): Promise<string | undefined> {
  return (await askText({ title, prompt, value })).trim() || undefined;
}

export const environmentsIn = (registry: ConnectionRegistry) =>
  registry.list().flatMap(({ environment }) => environment ?? []);
export const namesIn = (registry: ConnectionRegistry) => registry.list().map(({ name }) => name);

const another = Symbol('another');

/** `inUse` are the environments of the other connections, and `likely` is the one to offer first. */
export async function askEnvironment(
  title: string,
  inUse: readonly string[],
  likely?: string,
): Promise<string | undefined> {
  const names = [...new Set([...(likely ? [likely] : []), 'development', 'test', 'staging', 'production', ...inUse])];
  const choices: Choice<string | undefined | typeof another>[] = [
    ...names.map((name) => {
      const guarded = /^prod(uction)?$/i.test(name);
      const description = guarded ? 'Guarded by default: a write needs a change reference' : undefined;
      return { label: name, icon: guarded ? 'shield' : 'server-environment', description, value: name };
    }),
    { label: 'Another…', icon: 'edit', value: another },
    { label: 'None', icon: 'dash', value: undefined },
  ];
  const choice = await pick(choices, { title, placeholder: 'Which environment is this broker in?' });
  return choice === another ? askOptional(title, 'The name of the environment.', undefined) : choice;
}
