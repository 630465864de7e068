import { requireSelector } from '../../model/selector/check';
import { clip, formatCount, plural } from '../../base/text';
import { formatTime } from '../../base/time';
import type { Action } from '../../engine/writes/action';
import type { Invocation } from '../commands/invocation';
import { pick, type Choice } from '../prompts/ask';
import { setting } from '../settings';
import { readMoment, readNumber } from './answers';
import { titleOf } from './catalog';
import { capitalised } from './jobWords';
import { askOptional } from './questions';

type Step = 'run' | 'dry run' | (() => Promise<unknown>);

const numberIn = (value: unknown) => (typeof value === 'number' ? value : undefined);

function whichMessages(action: Action, { refs, selector, limit }: Invocation['args']): string {
  const first = numberIn(limit);
  const kind = [selector !== undefined && 'matching', action.onScheduled && 'scheduled', 'message'];
  const noun = kind.filter(Boolean).join(' ');
  if (Array.isArray(refs)) return plural(Math.min(refs.length, first ?? Infinity), `picked ${noun}`);
  if (first === undefined) return `every ${noun}`;
  return first === 1 ? `the first ${noun}` : `the first ${plural(first, noun)}`;
}

export async function askTarget(action: Action, call: Invocation): Promise<void> {
  await call.queue('target', `${titleOf(action)} to which queue?`);
}

/** Its own target, where none is given. */
function targetOf(action: Action, call: Invocation): string | undefined {
  return action.about(call.args).subject;
}

function options(action: Action, call: Invocation, title: string): Choice<Step>[] {
  const { args } = call;
  const zone = setting('timeZone');
  const [selector, at, limit, rate] = [call.text('selector'), call.text('at'), args.limit, args.ratePerSecond];
  const option = (key: string, look: Omit<Choice<Step>, 'value'>, change: () => Promise<unknown>): Choice<Step>[] =>
    key in action.arguments ? [{ ...look, value: async () => (args[key] = await change()) }] : [];
  const askNumber = (prompt: string, now: unknown, read: (text: string) => number) =>
    askOptional({ title, prompt, value: numberIn(now)?.toString() }, read);

  const askSelector = async () => {
    const prompt = "A selector, such as tenant = 'acme'. Blank for every message.";
    const typed = await askOptional({ title, prompt, value: selector }, (text) => requireSelector(text) && text.trim());
    args.all = typed === undefined ? true : undefined;
    return typed;
  };
  const askTime = () => {
    const prompt = 'When? In 15 min, 22:30 or 2026-03-01 22:30. Blank for now. The editor must be open then.';
    const value = at && formatTime(Date.parse(at), zone);
    return askOptional({ title, prompt, value }, (text) => new Date(readMoment(text, 'ahead', zone)).toISOString());
  };
  const askAnother = async () => {
    delete args.target;
    await askTarget(action, call);
    return args.target;
  };
  const speed = numberIn(rate) === undefined ? 'as fast as the broker goes' : `${String(rate)} a second`;

  return [
    ...(args.refs === undefined
      ? [
          ...option('limit', { label: 'Only the first…', icon: 'list-ordered', description: formatLimit(limit) }, () =>
            askNumber('How many? Blank for all of them.', limit, (text) => readNumber(text, 'It', { least: 1 })),
          ),
          ...option(
            'selector',
            { label: 'Selector…', icon: 'filter', description: clip(selector ?? 'none', 200) },
            askSelector,
          ),
        ]
      : []),
    ...option('target', { label: 'Target…', icon: 'inbox', description: targetOf(action, call) }, askAnother),
    ...option('ratePerSecond', { label: 'Rate…', icon: 'dashboard', description: speed }, () =>
      askNumber('How many messages a second? Blank for no limit.', rate, (text) =>
        readNumber(text, 'It', { whole: false, least: 0.1 }),
      ),
    ),
    ...option(
      'at',
      { label: 'Schedule…', icon: 'calendar', description: at ? formatTime(Date.parse(at), zone) : 'now' },
      askTime,
    ),
  ];
}

function formatLimit(limit: unknown): string {
  return typeof limit === 'number' ? formatCount(limit) : 'no limit';
}

/** One list that says what would be done. Enter goes on, and each other row changes one thing and comes back. */
export async function reviewSelection(action: Action, call: Invocation): Promise<void> {
  const { args } = call;
  const title = `${titleOf(action)}: ${await call.queue()}`;
  for (;;) {
    const target = targetOf(action, call);
    const [rate, at] = [numberIn(args.ratePerSecond), call.text('at')];
    const summary = [
      `${capitalised(action.words.verb)} ${whichMessages(action, args)}${target ? ` to ${target}` : ''}`,
      rate !== undefined && `${rate} a second`,
      at && `at ${formatTime(Date.parse(at), setting('timeZone'))}`,
    ];
    const label = summary.filter(Boolean).join(', ');
    const dryRun: Choice<Step> = { label: 'Dry run', icon: 'beaker', description: 'changes nothing', value: 'dry run' };
    // A command that was given as a dry run stays one.
    const ways: Choice<Step>[] = args.dryRun
      ? [{ ...dryRun, label: `Dry run: ${label}` }]
      : [{ label, icon: 'play', description: 'counts them, then asks', value: 'run' }, dryRun];
    const placeholder = 'Go on, or change an option first';
    const step = await pick([...ways, ...options(action, call, title)], { title, placeholder });
    if (step === 'dry run') args.dryRun ||= true;
    if (typeof step === 'string') return;
    await step();
  }
}
