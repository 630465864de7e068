import { toQueuescopeError } from '../../../base/errors';
import { fieldLabels, searchFields } from '../matching/criteria';
import { listOf } from '../../../base/text';
import { isoTime, zoneLabel } from '../../../base/time';
import { compact } from '../../../base/compact';
import type { FormBlock, PanelField } from '../../../model/panel/view';
import type { Offer } from '../../../engine/reads/statsReads';
import { copyAsCommand, copyAsCommandLook } from '../../../workbench/commands/copyAsCommand';
import type { Drawing } from '../../../workbench/panels/page';
import { setting } from '../../../workbench/settings';
import { criteriaOf, type SearchDraft, queuesOf, readDraft } from './draft';
import type { SearchSession } from './session';
import { search as searchCommand } from '../commands';
import { searchService } from '../service';

const folded = 'Advanced filters';

const modes = [
  { value: 'text', label: 'Text' },
  { value: 'regex', label: 'Regular expression' },
  { value: 'jsonPath', label: 'JSON path' },
];

/** Searches for the session's draft. A mistake in it is shown on the page, and the last results stay. */
export function startSearch(page: Drawing, session: SearchSession, { allHeld = false } = {}): void {
  const { draft } = session;
  try {
    const order = { scope: page.scope, queues: queuesOf(draft), criteria: criteriaOf(draft, setting('timeZone')) };
    session.show(page.engine.get(searchService).start({ ...order, allHeld, rests: true, interactive: true }));
  } catch (error) {
    session.mistake = toQueuescopeError(error).message;
  }
}

/** Where the broker lists only metadata, the form offers nothing else. */
export function searchForm(page: Drawing, session: SearchSession, { metadataOnly, layout }: Offer): FormBlock {
  const idsOnly = metadataOnly !== undefined;
  const selectable = layout.selectable ?? [];
  const { draft, search } = session;
  const field = (id: keyof SearchDraft, label: string, more: Partial<PanelField> = {}): PanelField => ({
    id,
    label,
    kind: 'text',
    value: draft[id],
    ...more,
  });
  const time = { folded, placeholder: `2026-03-01 14:30 (${zoneLabel(Date.now(), setting('timeZone'))})` };
  const exact = { folded, placeholder: 'The whole value' };
  const options = searchFields.map((value) => ({ value, label: fieldLabels[value] }));
  const placeholder = idsOnly ? 'Search message ids' : 'An order number, an id, any text, or $.total > 100';
  const fields = [
    field('term', 'Search messages', { wide: true, placeholder }),
    field('mode', 'Read the term as', { kind: 'select', options: idsOnly ? modes.slice(0, 2) : modes }),
    field('queues', 'Queues', { wide: true, placeholder: 'In all queues, or in orders.*, DLQ' }),
    field('fields', 'Look for the term in', { folded, kind: 'checks', wide: true, options }),
    field('from', 'From', time),
    field('to', 'To', time),
    field('messageId', 'Message id', exact),
    field('correlationId', 'Correlation id', exact),
    field('destination', 'Destination', exact),
    field('propertyName', 'Property name', { folded }),
    field('propertyValue', 'Property value', { folded, placeholder: 'The whole value, or blank for any' }),
    field('payload', 'Payload contains', { folded }),
    field('selector', 'Selector', {
      folded,
      kind: 'selector',
      wide: true,
      placeholder: selectable.length > 0 ? `On ${listOf(selectable, 10)}` : "tenant = 'acme' AND amount > 100",
      options: selectable.map((value) => ({ value, label: value })),
    }),
  ];
  const forIds = ['term', 'mode', 'queues', 'from', 'to', 'messageId', 'selector'];
  return {
    type: 'form',
    id: 'Search',
    inline: true,
    focus: true,
    revision: session.revision,
    fields: fields.filter(({ id }) => !idsOnly || forIds.includes(id)),
    actions: compact(
      page.action({ label: 'Search', look: 'primary' }, ({ values }) => {
        session.draft = readDraft(idsOnly ? { ...values, fields: ['messageId'] } : values);
        startSearch(page, session);
      }),
      search?.status === 'running' && page.action({ label: 'Cancel', icon: 'debug-stop' }, () => search.cancel()),
      page.action({ label: 'Clear Filters', icon: 'clear-all', look: 'icon' }, ({ values }) =>
        session.receive({ draft: readDraft({ queues: values.queues }) }),
      ),
      page.action({ ...copyAsCommandLook, look: 'icon' }, ({ values }) => {
        const draft = readDraft(idsOnly ? { ...values, fields: ['messageId'] } : values);
        const { from, to, mode, ...criteria } = criteriaOf(draft, setting('timeZone'));
        const times = { from: isoTime(from ?? null), to: isoTime(to ?? null) };
        const args = { queues: queuesOf(draft), mode: mode === 'text' ? undefined : mode, ...criteria, ...times };
        return copyAsCommand(page.engine, searchCommand, page.scope, args);
      }),
    ),
  };
}
