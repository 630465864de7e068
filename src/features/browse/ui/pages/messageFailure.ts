import { compact } from '../../../../base/compact';
import { recover } from '../../../../base/errors';
import type { MessageRow } from '../../../../model/message/message';
import type { Block } from '../../../../model/panel/view';
import type { Queue } from '../../../../model/topology';
import { Keepers } from '../../../../engine/reads/keepers';
import type { Drawing } from '../../../../workbench/panels/page';
import { failureOf } from '../../../../model/failure/failure';
import { endsWithError } from '../../../../model/failure/trace';
import { findFrames, frameLinks } from '../traceLinks';

/** An origin alone proves no failure: a message that was moved or diverted has one too. */
async function whatItKeeps({ engine, scope, caller }: Drawing, name: string): Promise<Queue['keeps']> {
  const { snapshots, stats } = engine.reads;
  const listed = snapshots.peek(scope).snapshot?.queues.find((queue) => queue.name === name && queue.waitingCount);
  if (listed) return listed.keeps;
  const [{ has }, queue] = [await stats.offer(scope, caller), { ...(await stats.queue(scope, name, caller)) }];
  await new Keepers().mark([queue], has.settings ? (names) => stats.settings(scope, names, caller) : undefined);
  return queue.keeps;
}

/** Why a dead letter failed, where, and the way to its first frame in the workspace. */
export async function failureBanner(page: Drawing, queue: string, row: MessageRow, seesFields: boolean) {
  const failure = failureOf(row);
  const place = row.origin?.queue ?? row.origin?.address;
  if (!failure) {
    const keeps =
      place &&
      (await page.keep('keeps', null, () => whatItKeeps(page, queue)).catch(recover(undefined, 'not-found', 'policy')));
    if (!keeps) return undefined;
    if (keeps === 'expired messages')
      return { type: 'banner', tone: 'info', text: `It expired in ${place}.` } satisfies Block;
    const text = seesFields ? 'No reason was recorded with it. Its consumer’s log may have one.' : '';
    return { type: 'banner', tone: 'error', title: `It failed in ${place}`, text } satisfies Block;
  }
  const { summary, cause, text } = failure;
  const frames = await page.keep('failure frames', text, () => findFrames(text));
  const first = endsWithError(text) ? frames.slice(-1) : frames.slice(0, 1);
  const actions = frameLinks(page, first).map(({ action }, at) => ({
    ...action,
    label: `${first[at]?.path.at(-1)}:${first[at]?.line}`,
    icon: 'go-to-file',
    hint: 'The first frame that is in this workspace',
  }));
  const lines = compact<string>(cause !== null && `Caused by ${cause}`, !!place && `It failed in ${place}.`);
  return { type: 'banner', tone: 'error', title: summary, text: lines.join('\n'), actions } satisfies Block;
}
