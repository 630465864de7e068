import type { Listed } from '../../../../model/view/layout';
import type { PageReads, Section } from '../../../../model/view/sections';
import type { Block, Button } from '../../../../model/panel/view';
import type { Drawing } from '../../../../workbench/panels/page';
import { attempt } from '../../../../workbench/panels/parts';
import { tableOf } from './tables';

/** Gives a `Layout` its reads, and draws the sections that it returns. */

export function readsOf(page: Drawing): PageReads {
  const { scope, caller } = page;
  const { stats } = page.engine.reads;
  return {
    contents: () => page.snapshot(),
    overview: async () => ({
      ...(await stats.overview(scope, caller)),
      location: (await page.snapshot()).node ?? page.profile.location,
    }),
    settings: (address) => stats.settings(scope, [address], caller),
    details: (queue) => stats.queueDetails(scope, [queue], caller),
    sheet: (queue) => stats.sheet(scope, queue, caller),
    producers: () => stats.producers(scope, caller),
  };
}

function deadLettersButton(page: Drawing, source: string, keeper: string): Button {
  return page.action({ label: 'Show Its Dead Letters', hint: `In ${keeper}` }, async () => {
    const caller = { signal: new AbortController().signal, interactive: true };
    const selector = (await page.engine.reads.messages.failedIn(page.scope, source, caller)) ?? '';
    page.go({ page: 'queue', queue: keeper, tab: 'messages' }, { selector, offset: 0 });
  });
}

export async function drawSections(page: Drawing, sections: readonly Section[]): Promise<Block[]> {
  const draw = async (section: Section): Promise<Block[]> => {
    if (section.type === 'rows') return attempt(page, async () => [await tableOf<keyof Listed>(page, section)]);
    if (section.type === 'columns') return [{ type: 'columns', blocks: await drawSections(page, section.sections) }];
    if (section.type !== 'facts') return [section];
    const { deadLetters, ...block } = section;
    return [{ ...block, actions: deadLetters && [deadLettersButton(page, deadLetters.from, deadLetters.in)] }];
  };
  return (await Promise.all(sections.map(draw))).flat();
}
