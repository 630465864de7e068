import { type UrlKey, tidyUrl, urlProblem } from '../../core/connection/urls';
import { hasVariable } from '../../core/connection/variables';
import { type Choice, askText, pick } from '../prompts/ask';

const wording = {
  managementUrl: {
    prompt: "Paste the address of the broker's web console, or its Jolokia URL.",
    placeholder: 'http://localhost:8161/console',
  },
  amqpUrl: {
    prompt: 'The AMQP address, which whole message bodies need. Leave it empty to go without.',
    placeholder: 'amqp://localhost:5672',
  },
};

/** Resolves to `undefined` for an empty answer, where one is allowed. */
export async function askUrl(
  title: string,
  key: UrlKey,
  value: string | undefined,
  optional: boolean,
): Promise<string | undefined> {
  const validate = (text: string) =>
    hasVariable(text) || (optional && !text.trim())
      ? undefined
      : urlProblem(key, tidyUrl(key, text))?.replace(`"${key}"`, 'The address');
  const text = await askText({ title, ...wording[key], value, validate });
  return text.trim() ? tidyUrl(key, text) : undefined;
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

const another = Symbol('another');

/** `inUse` are the environments of the other connections. */
export async function askEnvironment(title: string, inUse: readonly string[]): Promise<string | undefined> {
  const names = [...new Set(['development', 'test', 'staging', 'production', ...inUse])];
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
