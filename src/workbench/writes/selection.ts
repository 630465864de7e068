import { requireSelector } from '../../model/selector/check';
import { compact } from '../../base/compact';
import { clip, formatCount, plural } from '../../base/text';
import { formatTime } from '../../base/time';
import type { Engine } from '../../engine/engine';
import type { Action } from '../../engine/writes/action';
import type { Invocation } from '../commands/invocation';
import { pick, type Choice } from '../prompts/ask';
import { setting } from '../settings';
import { readMoment, readNumber } from './answers';
import { titleOf } from './catalog';
import { capitalised } from '../../model/jobWords';
import { askOptional } from './questions';
import { askTarget } from './targetPicker';

type Step = 'run' | 'dry run' | (() => Promise<unknown>);

const numberIn = (value: unknown) => (typeof value === 'number' ? value : undefined);

const rateOf = (action: Action, { args }: Invocation) => numberIn((action.withDefaults?.(args) ?? args).ratePerSecond);

function whichMessages(action: Action, { refs, failure, selector, limit }: Invocation['args']): string {
  const first = numberIn(limit);
  const kind = [selector !== undefined && 'matching', action.onScheduled && 'scheduled', 'message'];
  const noun = kind.filter(Boolean).join(' ');
  if (Array.isArray(refs)) return plural(Math.min(refs.length, first ?? Infinity), `picked ${noun}`);
  const among = failure === undefined ? '' : ' of this failure';
  if (first === undefined) return `every ${noun}${among}`;
  return `the first ${first === 1 ? noun : plural(first, noun)}${among}`;
}

/** "orders", or "orders on dev". An action may have a target of its own, where none is given. */
function targetOf(action: Action, call: Invocation): string {
  return compact(action.about(call.args).subject, call.text('targetConnection')).join(' on ');
}

function options(engine: Engine, action: Action, call: Invocation, title: string): Choice<Step>[] {
  const { args } = call;
  const zone = setting('timeZone');
  const [selector, at, property] = [call.text('selector'), call.text('at'), call.text('originProperty')];
  const [limit, rate] = [numberIn(args.limit), rateOf(action, call)];
  const time = at && formatTime(Date.parse(at), zone);
  const option = (key: string, label: string, icon: string, now: string | undefined, ask: () => Promise<unknown>) =>
    key in action.arguments ? [{ label, icon, description: now, value: async () => (args[key] = await ask()) }] : [];
  const askNumber = (prompt: string, now: number | undefined, rule: Parameters<typeof readNumber>[2]) =>
    askOptional({ title, prompt, value: now?.toString() }, (text) => readNumber(text, 'It', rule));

  const askLimit = () => askNumber('How many? Blank for all of them.', limit, { least: 1 });
  const askRate = () =>
    askNumber('How many messages a second? Blank for no limit.', rate, { whole: false, least: 0.1 });
  const askSelector = async () => {
    const prompt = "A selector, such as tenant = 'acme'. Blank for every message.";
    const typed = await askOptional({ title, prompt, value: selector }, (text) => requireSelector(text) && text.trim());
    args.all = typed === undefined ? true : undefined;
    return typed;
  };
  const askTime = () => {
    const prompt = 'When? In 15 min, 22:30 or 2026-03-01 22:30. Blank for now. The editor must be open then.';
    const read = (text: string) => new Date(readMoment(text, 'ahead', zone)).toISOString();
    return askOptional({ title, prompt, value: time }, read);
  };
  const askAnother = async () => {
    delete args.target;
    delete args.targetConnection;
    await askTarget(engine, action, call);
    return args.target;
  };
  const count = limit === undefined ? 'no limit' : formatCount(limit);
  const askProperty = () => {
    const prompt =
      "The property that names each message's queue, such as CamelFailureEndpoint. Blank for the origin that the broker recorded.";
    return askOptional({ title, prompt, value: property }, (text) => text.trim());
  };
  const steps = args.inSteps ? 'on' : 'off: one message, then 20, then the rest';
  const speed = rate === undefined ? 'as fast as the broker goes' : `${rate} a second`;

  const narrowing = [
    ...option('limit', 'Only the first…', 'list-ordered', count, askLimit),
    ...(args.failure === undefined
      ? option('selector', 'Selector…', 'filter', clip(selector ?? 'none', 200), askSelector)
      : []),
  ];
  return [
    ...(args.refs === undefined ? narrowing : []),
    ...option('target', 'Target…', 'inbox', targetOf(action, call), askAnother),
    ...option(
      'originProperty',
      'Origin…',
      'type-hierarchy-super',
      property ?? 'as the broker recorded it',
      askProperty,
    ),
    ...option('inSteps', 'In steps', 'debug-step-over', steps, () => Promise.resolve(args.inSteps ? undefined : true)),
    ...option('ratePerSecond', 'Rate…', 'dashboard', speed, askRate),
    ...option('at', 'Schedule…', 'calendar', time || 'now', askTime),
  ];
}

/** One list that says what would be done. Enter goes on, and each other row changes one thing and comes back. */
export async function reviewSelection(engine: Engine, action: Action, call: Invocation): Promise<void> {
  const { args } = call;
  const title = `${titleOf(action)}: ${await call.queue()}`;
  for (;;) {
    const target = targetOf(action, call);
    const [rate, at] = [rateOf(action, call), call.text('at')];
    const property = call.text('originProperty');
    const summary = [
      `${capitalised(action.words.verb)} ${whichMessages(action, args)}${target ? ` to ${target}` : ''}`,
      property && `by ${property}`,
      args.inSteps === true && 'in steps',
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
    const step = await pick([...ways, ...options(engine, action, call, title)], { title, placeholder });
    if (step === 'dry run') args.dryRun ||= true;
    if (typeof step === 'string') return;
    await step();
  }
}
