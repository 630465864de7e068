import { compact } from '../../../../base/compact';
import { clip } from '../../../../base/text';
import { isBodyCut } from '../../../../model/message/message';
import type { Block } from '../../../../model/panel/view';
import type { ShownMessage } from '../../../../engine/reads/shown';
import { findFrames, frameLinks } from '../traceLinks';
import { warn } from '../../../../workbench/prompts/notify';
import type { Drawing, Page } from '../../../../workbench/panels/page';
import { banner } from '../../../../workbench/panels/parts';
import { copy } from '../../../../workbench/panels/viewData';
import { basisOf, formatWords, renderBody, renderStart } from '../../../bodies';
import { type BodyTabs, canChooseType, chooseType, type OpenBody, openSchema, saveBody } from '../../../bodies/ui';

const previewLength = 16_384;

/** A page that shows a body is drawn again when a schema changes. */
export const followSchemas: NonNullable<Page['follow']> = ({ engine }, redraw) => engine.schemas.onDidChange(redraw);

async function copyBody(open: OpenBody): Promise<void> {
  const { message } = open.shown;
  const { text, notice } = renderBody((await open.read()).decoded, 'sent');
  await copy(text);
  const isOriginal = message.incomplete !== 'masked' && !isBodyCut(message);
  const caveat = isOriginal ? notice : `The copied body is ${message.incomplete}, and not the original.`;
  if (caveat) void warn(caveat);
}

/** The body, under whatever must be said of how it was read. */
export async function bodyBlocks(page: Drawing, tabs: BodyTabs, shown: ShownMessage): Promise<Block[]> {
  const { message } = shown;
  const isCut = isBodyCut(message);
  if (message.body.kind === 'none') {
    const empty = isCut ? 'The body could not be read.' : 'This message has no body.';
    return [{ type: 'facts', title: 'Body', facts: [], empty }];
  }
  const open = tabs.bodyOf(page.scope, shown);
  const { decoded, cautions } = await open.read();
  const { schema, type } = decoded;
  const { text, partial, isDump } = renderStart(decoded, previewLength);
  const label = message.protocol === 'jms' && message.body.kind === 'list' ? 'Stream' : formatWords(decoded);
  const extent = isCut ? 'cut by the broker' : partial && 'only the start is shown here';
  const look = { label: 'Choose Type…', icon: 'symbol-class', look: cautions.length > 0 ? undefined : 'icon' } as const;
  const choose = canChooseType(decoded) ? [page.action(look, () => chooseType(open))] : [];
  const link =
    schema &&
    page.action({ label: schema.name, key: 'schema', hint: `Go to line ${schema.line} of its schema` }, () =>
      openSchema(schema),
    );
  return compact<Block>(cautions.length > 0 && banner(decoded.fault ? 'warning' : 'info', cautions.join(' '), choose), {
    type: 'code',
    title: 'Body',
    subject: link ?? (type ? clip(type, 300) : undefined),
    note: compact<string>(label, type && basisOf(decoded), extent).join(', '),
    text: partial || isCut ? `${text}…` : text,
    hex: isDump,
    links: await page.keep('body frames', text, () => findFrames(text)).then((frames) => frameLinks(page, frames)),
    actions: [
      page.action({ label: 'Open in Editor', icon: 'go-to-file' }, () => tabs.open(page.scope, shown)),
      ...(cautions.length > 0 ? [] : choose),
      page.action({ label: 'Copy Body', icon: 'copy', look: 'icon' }, () => copyBody(open)),
      page.action({ label: 'Save Body As…', icon: 'save-as', look: 'icon' }, () => saveBody(open)),
    ],
  });
}
