import { clip } from '../../../../base/text';
import { rawText } from '../../../../model/message/rawMetadata';
import type { Block } from '../../../../model/panel/view';
import type { PageContext } from '../../../../workbench/panels/page';
import { attempt } from '../../../../workbench/panels/parts';
import { copy } from '../../../../workbench/panels/viewData';

const title = 'Raw metadata';
const mostShown = { ofValue: 2000, inAll: 100_000 };

/** It is a read of its own, which is made only when the user asks. */
export async function rawMetadataBlocks(page: PageContext<{ showRaw?: boolean }>): Promise<Block[]> {
  const { state, engine, scope, route } = page;
  const toggle = page.action({ label: 'Show raw metadata', checked: state.showRaw === true }, () => {
    state.showRaw = !state.showRaw;
  });
  const heading = (empty: string): Block => ({ type: 'facts', title, facts: [], empty, actions: [toggle] });
  if (!state.showRaw) return [heading('What the broker gave, under its own names.')];
  const read = () => engine.reads.messages.rawMetadata(scope, route.queue ?? '', route.ref ?? '', page.caller);
  return attempt(page, async () => {
    const sections = await page.keep('raw metadata', null, read);
    if (sections.length === 0) return [heading('The broker gives no more of it than is shown above.')];
    const copyAll = page.action({ label: 'Copy Raw Metadata', icon: 'copy', look: 'icon' }, () =>
      copy(rawText(sections)),
    );
    const text = clip(rawText(sections, mostShown.ofValue), mostShown.inAll);
    return [{ type: 'code', title, text, actions: [copyAll, toggle] }];
  });
}
