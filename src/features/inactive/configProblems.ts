import {
  type BrokerElement,
  deprecatedTimeoutName,
  readActivemqXml,
  settingOf,
  sweepPeriod,
  timeoutName,
} from '../../model/forecast/activemqXml';
import { flagSetting, numberSetting } from '../../model/forecast/settingValues';
import type { XmlRange, XmlNode } from '../../base/xmlTree';

export interface ConfigProblem extends XmlRange {
  code: 'no-sweep' | 'deprecated-timeout' | 'timeout-unused';
  message: string;
  fix?: XmlRange & { title: string; text: string };
}

const suggestedSweepMs = 10_000;

/** The mistakes in an activemq.xml that bear on removing inactive destinations. Throws where it is not well-formed. */
export function configProblems(text: string): ConfigProblem[] {
  return readActivemqXml(text).brokers.flatMap((broker) =>
    [...broker.entries, ...(broker.defaultEntry ? [broker.defaultEntry] : [])]
      .flatMap(({ node }) => [...neverSwept(broker, node), ...unusedTimeout(node), ...misspelt(node, text)])
      .sort((a, b) => a.start - b.start),
  );
}

/** A placeholder may stand for anything when the broker starts, its default included. */
function isLiteral(node: XmlNode, name: string): boolean {
  return !/[$#]\{|&/.test(settingOf(node, name)?.value ?? '');
}

function collects(entry: XmlNode): boolean | undefined {
  const flag = flagSetting(entry, 'gcInactiveDestinations', () => undefined);
  return isLiteral(entry, 'gcInactiveDestinations') && 'value' in flag ? flag.value : undefined;
}

function neverSwept({ node: broker }: BrokerElement, entry: XmlNode): ConfigProblem[] {
  const [flag, period] = [settingOf(entry, 'gcInactiveDestinations'), settingOf(broker, sweepPeriod)];
  const sweep = numberSetting(broker, sweepPeriod, () => undefined, 0);
  if (!flag || !collects(entry) || !isLiteral(broker, sweepPeriod) || 'why' in sweep || sweep.value > 0) return [];
  const setting = `${sweepPeriod}="${suggestedSweepMs}"`;
  const asAttribute = broker.attributes.has(sweepPeriod);
  const edit = period
    ? { ...period.whole, text: asAttribute ? setting : `value="${suggestedSweepMs}"` }
    : { start: broker.tag.end, end: broker.tag.end, text: ` ${setting}` };
  const message = `This clean-up can never run: the broker looks for inactive destinations only when ${sweepPeriod} is above 0, and it is ${period ? sweep.value : 'not set'}.`;
  const fix = { ...edit, title: `Set ${setting} on the broker, which then deletes inactive destinations` };
  return [{ ...flag.whole, code: 'no-sweep', message, fix }];
}

function unusedTimeout(entry: XmlNode): ConfigProblem[] {
  const timeout = settingOf(entry, deprecatedTimeoutName) ?? settingOf(entry, timeoutName);
  if (!timeout || settingOf(entry, 'gcInactiveDestinations')) return [];
  const message =
    'This timeout has no effect without gcInactiveDestinations="true" on the same entry: nothing is inherited from another.';
  return [{ ...timeout.whole, code: 'timeout-unused', message }];
}

/** The fix keeps the timeout that is in force. */
function misspelt(entry: XmlNode, text: string): ConfigProblem[] {
  const [old, current] = [entry.attributes.get(deprecatedTimeoutName), entry.attributes.get(timeoutName)];
  if (!old) return [];
  const message = `${deprecatedTimeoutName} is a deprecated spelling of ${timeoutName}.`;
  const problem = { ...old.name, code: 'deprecated-timeout', message } as const;
  const title = `Change to ${timeoutName}`;
  if (!current) return [{ ...problem, fix: { ...old.name, title, text: timeoutName } }];
  const renamed = timeoutName + text.slice(old.name.end, old.whole.end);
  const [first, second] =
    old.whole.start < current.whole.start ? [old.whole, current.whole] : [current.whole, old.whole];
  const between = text.slice(first.end, second.start).trimEnd();
  const fix = { start: first.start, end: second.end, title: `${title}, and keep this value`, text: renamed + between };
  return [{ ...problem, message: `${message} This entry has both, and the broker uses this one.`, fix }];
}
