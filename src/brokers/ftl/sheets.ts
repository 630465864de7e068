import type { Queue } from '../../model/topology';
import { addressLink, type FactGroup } from '../../model/view/cells';
import { nativeFacts, type NativeField } from '../../model/view/layout';
import type { Sheet } from '../../model/stats';
import { textIn } from '../native';
import { subscriberCell } from './layout';

/** The detail pages, under the labels that FTL's own status page uses. */

const sinceLeader = 'Since the cluster’s leader last changed';
const retained = 'With retention, this includes what has been acknowledged';
const swapped = 'Zero unless swapping is on';
const sinceDisconnect = 'Since a client last disconnected';
const lastRemoval: NativeField = ['Last Sub Remove Time', 'last_sub_remove_time', 'duration', sinceDisconnect];
const configured = 'The configured destination that its properties come from';
const template: NativeField = ['Template', 'template_name', 'code', configured];

const identity: NativeField[] = [
  ['Store', 'store'],
  ['Cluster', 'cluster'],
  ['Durable id', 'durable_id', 'code'],
  ['Dynamic', 'dynamic', 'text', 'Made by a client, rather than in the configuration'],
];

const unitless = 'As the server gives it. The manual names no unit.';
const limits: NativeField[] = [
  ['Retention time', 'retention_time', 'count', unitless],
  ['Message TTL', 'message_ttl', 'count', unitless],
  ['Durable TTL', 'durable_ttl', 'count', unitless],
  ['Message limit', 'message_limit', 'count'],
  ['Byte limit', 'bytelimit'],
  ['Most deliveries', 'max_delivery', 'count'],
];

function group(queue: Queue, title: string, fields: NativeField[]): FactGroup {
  return { title, facts: nativeFacts(queue, fields) };
}

function mapSheet(queue: Queue): Sheet {
  return {
    stats: nativeFacts(queue, [
      ['Key Count', 'message_count', 'count'],
      ['Total Size', 'message_size', 'bytes'],
      ['Keys In/s', 'inbound_messages_per_sec', 'rate'],
      ['Keys Out/s', 'outbound_messages_per_sec', 'rate'],
    ]),
    groups: [
      group(queue, 'Now', [
        ['Swapped Key Count', 'swap_message_count', 'count', swapped],
        ['Swapped Bytes', 'swap_message_size', 'bytes', swapped],
        lastRemoval,
      ]),
      group(queue, sinceLeader, [
        ['Inbound Key Count', 'inbound_message_count', 'count', 'Created or overwritten'],
        ['Inbound Byte Count', 'inbound_byte_count', 'bytes'],
        ['Outbound Key Count', 'outbound_message_count', 'count', 'Each fetch counts'],
        ['Outbound Byte Count', 'outbound_byte_count', 'bytes'],
        ['Expiration Count', 'expiration_count', 'count', 'Removed by a TTL or a limit'],
      ]),
      group(queue, 'Map', [template, ...identity]),
      group(queue, 'Limits', limits.slice(1, -1)),
    ],
  };
}

export function sheetOf(queue: Queue): Sheet {
  const kind = textIn(queue.native, 'kind');
  if (kind === 'maps') return mapSheet(queue);
  const isQueue = kind === 'queues';
  const about = group(queue, isQueue ? 'Queue' : 'Durable', [
    template,
    ['Durable Type', 'type'],
    ...identity,
    ['Matcher', 'matcher', 'code'],
  ]);
  if (queue.address !== null) about.facts.unshift({ label: 'Topic', cell: addressLink(queue.address) });
  return {
    stats: [
      ...nativeFacts(queue, [
        ['Pending Message Count', 'unacked_message_count', 'count', 'Not yet acknowledged'],
        ['Pending Message Size', 'unacked_message_size', 'bytes'],
      ]),
      { label: 'Subscribers', cell: subscriberCell(queue) },
      ...nativeFacts(queue, [
        ['Msg/s In', 'inbound_messages_per_sec', 'rate'],
        ['Msg/s Out', 'outbound_messages_per_sec', 'rate'],
      ]),
    ],
    groups: [
      group(queue, 'Now', [
        ['Total Message Count', 'message_count', 'count', retained],
        ['Total Message Size', 'message_size', 'bytes', retained],
        [isQueue ? 'Swap Message Count' : 'Swapped Messages', 'swap_message_count', 'count', swapped],
        [isQueue ? 'Swap Message Size' : 'Swapped Message Size', 'swap_message_size', 'bytes', swapped],
        ['Browsers', 'browser_count', 'count'],
        lastRemoval,
      ]),
      group(queue, sinceLeader, [
        ['Inbound Message Count', 'inbound_message_count', 'count'],
        ['Inbound Message Size', 'inbound_byte_count', 'bytes'],
        ['Outbound Message Count', 'outbound_message_count', 'count', 'Each delivery counts'],
        ['Outbound Message Size', 'outbound_byte_count', 'bytes'],
        ['Total Redeliveries', 'total_redeliveries', 'count'],
        [isQueue ? 'Expired Messages' : 'Expiration Count', 'expiration_count', 'count', 'Removed by a TTL or a limit'],
      ]),
      about,
      group(queue, 'Limits', limits),
    ],
  };
}
