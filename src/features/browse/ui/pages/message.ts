import { accessRefusal } from '../../../../model/connection/access';
import { settle } from '../../../../base/errors';
import { type Envelope, type Field, type Message, type MessageRow } from '../../../../model/message/message';
import { leadOf } from '../../../../model/message/lead';
import { toMessageFile } from '../../../../model/message/messageFile';
import type { TypedValue } from '../../../../model/message/typedValue';
import { idText, isSameId, typeText } from '../../../../model/message/valueText';
import { compact } from '../../../../base/compact';
import { addressLink, queueLink, rich, yesNo, type Badge, type Fact } from '../../../../model/view/cells';
import type { Block, Button, FactsBlock } from '../../../../model/panel/view';
import type { ShownMessage } from '../../../../engine/reads/shown';
import { sizeWarning } from '../wholeMessage';
import { traceBlocks } from '../traceLinks';
import type { Page, PageContext } from '../../../../workbench/panels/page';
import { banner, refusalNote } from '../../../../workbench/panels/parts';
import type { BodyTabs } from '../../../bodies/ui';
import { unlockActions } from './unlocking';
import { bodyBlocks, followSchemas } from './messageBody';
import { failureBanner } from './messageFailure';
import { fieldCell, producersFirst } from './messageColumns';
import { rawMetadataBlocks } from './rawMetadata';

interface MessageState {
  showAll: boolean;
  showRaw?: boolean;
  loadAnyway?: boolean;
  revision?: number;
}

type Context = PageContext<MessageState>;

const maskedBadge: Badge = {
  label: 'Masked',
  tone: 'info',
  icon: 'eye-closed',
  hint: 'You have no "content" access to this queue.',
};

function idFact(label: string, id: TypedValue | null): Fact {
  return { label, format: 'code', cell: idText(id), note: id && id.type !== 'string' ? typeText(id) : undefined };
}

/** The identity and the headers, side by side. `shown` picks among the facts of each. */
export function headerBlock(
  envelope: Envelope,
  row: MessageRow,
  whole: Message | undefined,
  shown: (facts: Fact[]) => Fact[],
  actions?: Button[],
): Block {
  const hasOwnId = !isSameId(row.brokerId, envelope.messageId);
  const brokerId: Fact = { label: 'Broker’s id', format: 'code', cell: row.brokerId || null };
  const identity: Fact[] = [
    idFact('Message id', envelope.messageId),
    idFact('Correlation id', envelope.correlationId),
    ...(hasOwnId ? [brokerId] : []),
    { label: 'Group', format: 'code', cell: envelope.groupId },
    { label: 'Address', cell: addressLink(envelope.address) },
    { label: 'Original address', cell: addressLink(row.origin?.address ?? null) },
    { label: 'Original queue', cell: queueLink(row.origin?.queue ?? null) },
    { label: 'Reply to', cell: envelope.replyTo },
    { label: whole?.protocol === 'jms' ? 'JMSType' : 'Subject', cell: envelope.subject },
  ];
  const headers: Fact[] = [
    { label: 'Sent', format: 'instant', cell: envelope.timestamp },
    { label: 'Expires', format: 'instant', cell: envelope.expiration },
    { label: 'Priority', cell: envelope.priority === null ? null : String(envelope.priority) },
    { label: 'Durable', cell: yesNo(envelope.durable) },
    { label: 'Delivery count', format: 'count', cell: whole?.deliveryCount ?? null },
    { label: 'Redelivered', cell: yesNo(row.redelivered) },
    { label: 'Size', format: 'bytes', cell: row.size },
    { label: 'Content type', cell: envelope.contentType },
    { label: 'Content encoding', cell: whole?.contentEncoding ?? null },
    ...(row.facts ?? []),
  ];
  const group = (title: string, facts: Fact[]): FactsBlock => ({ type: 'facts', title, facts: shown(facts) });
  return { type: 'columns', blocks: [{ ...group('Identity', identity), actions }, group('Headers', headers)] };
}

/** Its row is what the user came from, but may show nothing of the body. */
export function titleOf(row: MessageRow, whole: Message | undefined): string {
  if (!whole) return leadOf(row).title;
  const { messageId, body } = whole;
  // A key may lie beyond the start that a row shows.
  const start =
    row.preview && !(row.keys && body.kind === 'text') ? {} : { bodyKind: body.kind, preview: { body, cut: false } };
  return leadOf({ ...row, messageId, ...start }).title;
}

/** A row names the protocol where the broker lists it. Otherwise the message tells at least which family it is of. */
function protocolBadges({ protocol }: MessageRow, whole: Message | undefined): Badge[] {
  const name = protocol ?? (whole?.protocol && { amqp: 'AMQP', jms: 'JMS' }[whole.protocol]);
  return name ? [{ label: `Stored as ${name === 'CORE' ? 'Core' : name}` }] : [];
}

/** A broker that lists only metadata gives the time at which it stored a message, to the second. */
function asStored(fact: Fact): Fact {
  return fact.label === 'Sent' ? { ...fact, label: 'Stored', format: 'time' } : fact;
}

export function fieldsBlock(title: string, fields: readonly Field[], empty = '(none)'): FactsBlock {
  const factOf = (field: Field): Fact => ({
    label: field.name,
    format: 'code',
    cell: fieldCell(field),
    note: typeText(field.value),
  });
  return { type: 'facts', title, facts: fields.map(factOf), empty };
}

function previewRouteAction(page: Context, { message, row }: ShownMessage): Button[] {
  const address = row.origin?.address ?? message.address;
  if (address === null) return [];
  const preview = () => {
    const headers = toMessageFile({ ...message, address, body: { kind: 'none' }, incomplete: undefined });
    page.go({ page: 'address', address, tab: 'route' }, { message: JSON.stringify(headers, null, 2) });
  };
  const disabled = message.incomplete && 'Its properties may be cut or masked, so its route cannot be told.';
  return [page.action({ label: 'Preview Route', icon: 'type-hierarchy-sub', look: 'menu', disabled }, preview)];
}

export function messagePage(tabs: BodyTabs): Page<MessageState> {
  return {
    id: 'message',
    identity: ['queue', 'ref'],
    beside: true,
    heading: (route) => ({ kind: 'Message', title: `Message in ${route.queue}` }),
    // Reading a body may browse the queue, which only a user's action may cause.
    polls: () => false,
    initialState: () => ({ showAll: false }),
    follow: followSchemas,

    async render(page) {
      const { queue = '', ref = '' } = page.route;
      const { scope, state, engine } = page;
      const { row: listed, place } = await engine.reads.messages.row(scope, queue, ref);
      const hidden = accessRefusal(page.profile, queue, 'payload', 'Seeing the body and properties');
      const heldBack = !hidden && !state.loadAnyway && sizeWarning(listed.size);
      const read = () => engine.reads.messages.open(scope, queue, ref, page.caller);
      const opened = hidden || heldBack ? undefined : await settle(page.keep('message', state.revision, read));
      const failure = opened?.ok === false ? opened.error : undefined;
      if (failure?.kind === 'cancelled') throw failure;
      const whole = opened?.ok ? opened.value : undefined;
      // A search hit has no broker id until it has been opened.
      const row = {
        ...listed,
        brokerId: whole?.row.brokerId || listed.brokerId,
        facts: whole?.row.facts ?? listed.facts,
      };
      const envelope: Envelope = whole?.message ?? row;

      const offer = await page
        .keep('offer', null, () => engine.reads.stats.offer(scope, page.caller))
        .catch(() => undefined);
      const isUnread = offer?.listsNoContent && (whole ? whole.join === 'listing' : listed.bodyKind === null);
      const metadataOnly = offer?.metadataOnly !== undefined || isUnread;

      const fromList = 'What follows is what the list showed of it, and may be cut.';
      const isHarmless = whole?.join === 'position' || whole?.message.wholeBody || metadataOnly;
      const notices = compact(
        hidden && banner('muted', hidden.message),
        failure && banner('warning', `${failure.message} ${fromList}`),
        heldBack &&
          banner('warning', `${heldBack} ${fromList}`, [
            page.action({ label: 'Load It' }, () => (state.loadAnyway = true)),
          ]),
        whole?.notice &&
          banner(
            isHarmless ? 'info' : 'warning',
            whole.notice,
            isUnread ? await unlockActions(page, queue, { ref, why: whole.notice }) : undefined,
          ),
      );

      const pinned = engine.preferences.pinned(scope.connection, queue);
      const pin = page.action(
        { label: 'Pin or Unpin as a Column', icon: 'pin', look: 'icon' },
        ({ rows: [name = ''] }) => {
          const names = pinned.includes(name) ? pinned.filter((other) => other !== name) : [...pinned, name];
          return engine.preferences.setPinned(scope.connection, queue, names);
        },
      );
      const showAll = page.action(
        { label: 'Show all data', checked: state.showAll },
        () => (state.showAll = !state.showAll),
      );
      const headers = headerBlock(
        envelope,
        row,
        whole?.message,
        (facts) =>
          facts
            .filter(({ cell }) => state.showAll || rich(cell).value !== null)
            .map((fact) => (metadataOnly ? asStored(fact) : fact)),
        [showAll],
      );
      const traces = await traceBlocks(page, envelope.properties);
      const plain = producersFirst(envelope.properties).filter(({ name }) => !traces.has(name));
      const properties = fieldsBlock('Properties', plain, traces.size > 0 ? '(only what follows)' : undefined);
      const hasFields = !hidden && !metadataOnly;
      const offered = await page.offers({ at: 'message', queue, place, row, whole });
      return {
        kind: { waiting: 'Message', scheduled: 'Scheduled message', 'in-flight': 'Message in flight' }[place],
        title: titleOf(row, whole?.message),
        crumbs: [{ label: queue, link: { page: 'queue', queue } }],
        badges: [...protocolBadges(row, whole?.message), ...(whole?.masked ? [maskedBadge] : [])],
        banners: offered.banners,
        actions: [...offered.actions, ...(whole && !offer?.routingUnknown ? previewRouteAction(page, whole) : [])],
        blocks: compact<Block>(
          await failureBanner(page, queue, { ...row, properties: envelope.properties }, hasFields),
          ...notices,
          ...(whole && !metadataOnly ? await bodyBlocks(page, tabs, whole) : []),
          ...(hasFields ? [{ ...properties, rowActions: [pin] }, ...traces.values()] : []),
          headers,
          hasFields &&
            (state.showAll || envelope.annotations.length > 0) &&
            fieldsBlock('Annotations', envelope.annotations),
          ...(whole ? await rawMetadataBlocks(page) : []),
          ...refusalNote(offered),
        ),
      };
    },
  };
}
