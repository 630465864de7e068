import { formatDuration } from '../../../../base/time';
import type { Block, LinesBlock } from '../../../../model/panel/view';
import type { Queue } from '../../../../model/topology';
import { outlookOf, ratesOf, type Reading } from '../../../../model/trend';
import { cellText } from '../../../../model/view/cellText';

function outlookNote(queue: Queue, readings: readonly Reading[]): Pick<LinesBlock, 'note' | 'tone'> {
  const outlook = outlookOf(readings);
  // Nobody expects these to drain.
  const stays = queue.keeps !== undefined || queue.lastValueKey !== null;
  const tone = !stays && queue.stalledMs !== undefined ? 'warning' : undefined;
  switch (outlook.is) {
    case 'unknown':
      return { note: readings.length < 2 && !stays ? 'Time to drain: after the next reading' : '', tone: 'muted' };
    case 'empty':
      return { note: 'No backlog', tone: 'muted' };
    case 'keeping-up':
      return { note: 'Consumers keep up' };
    case 'draining':
      return {
        note: `Drains in about ${formatDuration(Math.max(1000, outlook.leftMs), outlook.leftMs < 600_000 ? 2 : 1)}`,
      };
    case 'growing':
      return { note: `Growing by ${growthOf(outlook.perSecond)}`, tone };
    case 'standing':
      if (stays) return { note: '' };
      return { note: `Not draining${queue.stalledMs ? ` for ${formatDuration(queue.stalledMs, 1)}` : ''}`, tone };
  }
}

function growthOf(perSecond: number): string {
  return perSecond < 1 ? `${Math.max(1, Math.round(perSecond * 60))} a minute` : cellText(perSecond, 'rate', 'utc');
}

/** Depth and rates for as long as the tree, a page or a watch has been reading the broker. */
export function trendBlocks(queue: Queue, readings: readonly Reading[]): Block[] {
  if (readings.every(({ depth }) => depth === null)) return [];
  const times = readings.map(({ at }) => at);
  const rates = ratesOf(readings);
  const depth = { label: 'Depth', values: readings.map((reading) => reading.depth) };
  const flows = [
    { label: 'In', values: rates.map((rate) => rate.in) },
    { label: 'Out', values: rates.map((rate) => rate.out) },
  ];
  const charts: Block[] = [
    { type: 'lines', title: 'Depth', format: 'count', times, series: [depth], ...outlookNote(queue, readings) },
    { type: 'lines', title: 'Rates', format: 'rate', times, series: flows, note: '' },
  ];
  const hasCounters = queue.added !== null || queue.acknowledged !== null;
  return [{ type: 'columns', blocks: charts.slice(0, hasCounters ? 2 : 1) }];
}
