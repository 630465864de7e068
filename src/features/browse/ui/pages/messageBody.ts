import { bodyLabel } from '../../../../model/body/snippet';
import { isBodyCut, type Message } from '../../../../model/message/message';
import type { Block } from '../../../../model/panel/view';
import type { ShownMessage } from '../../../../engine/reads/shown';
import { findFrames, frameLinks } from '../traceLinks';
import { warn } from '../../../../workbench/prompts/notify';
import type { Drawing } from '../../../../workbench/panels/page';
import { copy } from '../../../../workbench/panels/viewData';
import { renderBody, startOf } from '../../../bodies';
import { type BodyTabs, saveBody } from '../../../bodies/ui';

const previewLength = 16_384;

/** Only the start of a long body is formatted, so that a large message opens as fast as a small one. */
async function previewOf(message: Message): Promise<{ text: string; partial: boolean; isHex: boolean }> {
  const { body, cut } = startOf(message.body, previewLength);
  const shown: Message = cut ? { ...message, body, incomplete: 'cut', wholeBody: undefined } : message;
  const { text, isDump } = await renderBody(shown);
  return { text: text.slice(0, previewLength), partial: cut || text.length > previewLength, isHex: isDump };
}

async function copyBody(message: Message): Promise<void> {
  const { text, notice } = await renderBody(message, { view: 'sent' });
  await copy(text);
  const isOriginal = message.incomplete !== 'masked' && !isBodyCut(message);
  const caveat = isOriginal ? notice : `The copied body is ${message.incomplete}, and not the original.`;
  if (caveat) void warn(caveat);
}

export async function bodyBlock(page: Drawing, tabs: BodyTabs, shown: ShownMessage): Promise<Block> {
  const { message } = shown;
  const { text, partial, isHex } = await page.keep('preview', null, () => previewOf(message));
  const isCut = isBodyCut(message);
  if (message.body.kind === 'none') {
    const empty = isCut ? 'The body could not be read.' : 'This message has no body.';
    return { type: 'facts', title: 'Body', facts: [], empty };
  }
  const label = message.protocol === 'jms' && message.body.kind === 'list' ? 'Stream' : bodyLabel(message.body);
  const extent = isCut ? 'cut by the broker' : partial && 'only the start is shown here';
  return {
    type: 'code',
    title: 'Body',
    note: [label, extent].filter(Boolean).join(', '),
    text: partial || isCut ? `${text}…` : text,
    hex: isHex,
    links: await page.keep('body frames', null, () => findFrames(text)).then((frames) => frameLinks(page, frames)),
    actions: [
      page.action({ label: 'Open in Editor', icon: 'go-to-file' }, () => tabs.open(shown)),
      page.action({ label: 'Copy Body', icon: 'copy', look: 'icon' }, () => copyBody(message)),
      page.action({ label: 'Save Body As…', icon: 'save-as', look: 'icon' }, () => saveBody(shown)),
    ],
  };
}
