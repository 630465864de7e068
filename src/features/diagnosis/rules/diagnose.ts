import { plural } from '../../../base/text';
import { completenessOf, isWhole, type Coverage } from '../../../model/coverage';
import { deliveryRules } from './deliveryRules';
import type { Evidence } from './evidence';
import { failureRules } from './failureRules';
import type { DiagnosisReport, DiagnosisTarget, Finding } from '../finding';
import { askedName, nameRules } from './nameRules';
import { routingRules } from './routingRules';

/** In the order that a message meets them: from the address down. */
const rules = [...nameRules, ...routingRules, ...deliveryRules, ...failureRules];

export interface NodeEvidence {
  /** `null` on a connection with one node. */
  node: string | null;
  evidence: Evidence;
}

export function diagnose(target: DiagnosisTarget, nodes: readonly NodeEvidence[], coverage: Coverage): DiagnosisReport {
  const all = rules.flatMap((rule) =>
    nodes.flatMap(({ node, evidence }) =>
      rule.observe(evidence).map((seen): Finding => ({
        code: rule.code,
        remedy: null,
        ...seen,
        node,
        message: onNode(node, seen.message),
      })),
    ),
  );
  const problems = all.filter((finding) => finding.severity === 'problem');
  const notes = all.filter((finding) => finding.severity === 'note');
  const complete = isWhole(coverage);
  return {
    target,
    findings: [...problems, ...notes],
    healthy: complete && problems.length === 0,
    summary: summarise(askedName({ target }), problems.length, notes.length, complete),
    unchecked: [
      ...coverage.gaps.map(({ reason }) => reason),
      ...new Set(nodes.flatMap(({ evidence }) => blindSpots(evidence))),
    ],
    ...completenessOf(coverage),
    caveats: [...new Set(all.flatMap(({ caveat }) => caveat ?? []))],
    nodes: nodes.flatMap(({ node }) => node ?? []),
  };
}

export function onNode(node: string | null, sentence: string): string {
  return node === null ? sentence : `On ${node}: ${sentence}`;
}

function summarise(name: string, problems: number, notes: number, complete: boolean): string {
  const noted = notes > 0 ? `, with ${plural(notes, 'note')}` : '';
  if (problems > 0) {
    return `${name} has ${plural(problems, 'problem')}${noted}${complete ? '' : ', and not everything could be checked'}.`;
  }
  return complete
    ? `${name} is healthy${noted}.`
    : `No problem was found in ${name}, but not everything could be checked.`;
}

function blindSpots({ address }: Evidence): string[] {
  if (!address) return [];
  return [
    // A queue that has taken a message is no mere forwarder.
    ...(address.routeDoubt && (!address.routedCount || !address.queueCount) ? [address.routeDoubt] : []),
    ...(address.blocked === null ? ['This broker does not tell whether an operator has blocked producers.'] : []),
    ...(address.unroutedCount === null && address.routingTypes.includes('multicast')
      ? ['This broker does not tell how many messages were unrouted.']
      : []),
  ];
}
